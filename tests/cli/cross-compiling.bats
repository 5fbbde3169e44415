#!/usr/bin/env bats
# What labrun compiles for the other architecture, as far as that needs no image.
# shellcheck disable=SC2016,SC2154 # make expands; bats sets stderr

load ../helpers
load ../commits

setup() {
	isolate
	if [ "$(uname -m)" = x86_64 ]; then
		other=arm64 triplet=aarch64-linux-gnu image=arm64/boot/Image own_option=CONFIG_X86_64
	else
		other=amd64 triplet=x86_64-linux-gnu image=x86/boot/bzImage own_option=CONFIG_ARM64
	fi
	echo "{suite: trixie, postgres: 17, architecture: $other}" >other.yaml
}

@test "a build with JIT, PL/Perl or PL/Python is refused for the other architecture" {
	mkdir -p pg/src/backend
	printf '%s\n' "ac_user_opts='" with_llvm with_perl "'" >pg/configure
	echo "option('plpython', type: 'feature')" >pg/meson_options.txt
	touch pg/{meson.build,src/backend/main.c}
	while IFS='|' read -r keys feature; do
		tiny_matrix m.yaml <<<"build: {source: pg, $keys}"$'\nfactors: {code: {a: {}}}'
		run -0 labrun --matrix m.yaml --dry-run
		run --separate-stderr labrun --matrix m.yaml --dry-run --set image=./other.yaml
		assert_status 2
		assert_stderr_has "with $feature, which labrun cannot cross-compile"
	done <<-END
		configure: --with-llvm|JIT
		configure: --with-perl|PL/Perl
		system: meson, configure: -Dplpython=enabled|PL/Python
	END
}

@test "a bisection builds kernels for its image's architecture, and from no other's configuration" {
	figure_matrix
	commit_figure 1 good
	cat >pg/Makefile <<-END
		all:
		> mkdir -p \$O/arch/${image%/*} \$O/include/config
		> echo \$(ARCH) \$(CROSS_COMPILE) >\$O/arch/$image
		> echo 6.0 >\$O/include/config/kernel.release
		olddefconfig:
	END
	sed -i 's/^> /\t/' pg/Makefile
	in_pg commit --quiet --all --message kernel
	echo 'olddefconfig: ; false' >>pg/Makefile
	in_pg commit --quiet --all --message broken
	mkdir bin
	ln -s /bin/false "bin/$triplet-gcc"
	bisect() {
		PATH=$PWD/bin:$PATH run --separate-stderr labrun bisect --matrix m.yaml --accel emulated \
			--set image=./other.yaml --kernel --git pg --good main^ --bad main "$@"
	}

	printf '#\n%s=y\n' "$own_option" >pg/.config
	bisect --out refused
	assert_status 3
	assert_stderr_has "the kernel's configuration is for"

	echo CONFIG_MINE=y >pg/.config
	bisect --out out
	assert_stderr_has 'the kernel does not compile at'
	built=out/kernels/$(in_pg rev-parse --short=12 main^)
	assert_equal "$(cat "$built/arch/$image")" "${other/amd64/x86_64} $triplet-"
	rm -r "$built"
	PATH=$PWD/bin:$PATH run -2 labrun resume out
	assert_equal "$(cat "$built/arch/$image")" "${other/amd64/x86_64} $triplet-"
}
