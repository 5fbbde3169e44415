#!/usr/bin/env bats
# How recipes, hosts and plans get their architecture. Nothing here is built or booted.
# shellcheck disable=SC2016 # ` as text

load ../helpers
load ../images

setup() {
	isolate
	own=$(dpkg --print-architecture)
	other=$([ "$own" = amd64 ] && echo arm64 || echo amd64)
	echo '{suite: trixie, postgres: 17}' >any.yaml
	echo "{suite: trixie, postgres: 17, architecture: $other}" >other.yaml
	stand_in qemu-system-aarch64 <<<'exit 1'
	stand_in qemu-system-x86_64 <<<'exit 1'
	# This ends a build at its first step, and shows what it would have asked apt for.
	stand_in unshare <<-'END'
		for word; do [ ! -e "$word/wanted" ] || kit=$word; done
		echo "E: $(cat "$kit/architecture"): $(grep '^linux-' "$kit/wanted")"
		exit 1
	END
}

build() {
	run labrun image build "$@" --accel emulated
}

@test "an image is for the recipe's architecture, or else for that of --arch or of this machine" {
	build any.yaml
	assert_output_has "E: $own: linux-image-cloud-$own"
	build other.yaml
	assert_output_has "E: $other: linux-image-cloud-$other"
	build any.yaml --arch "$other"
	assert_output_has "the image any+$other"
	assert_output_has "E: $other: linux-image-cloud-$other"
}

@test "an architecture that is unknown, or that contradicts the recipe, is refused" {
	build any.yaml --arch sparc
	assert_status 2
	assert_output_has 'give amd64 or arm64'
	build other.yaml --arch "$own"
	assert_status 2
	assert_output_has "this recipe is for $other"
	echo '{suite: trixie, postgres: 17, architecture: riscv64}' >bad.yaml
	build bad.yaml
	assert_status 2
	assert_output_has 'arm64'
}

@test "a kernel or a disk that cannot serve the architecture is refused" {
	mkdir -p tree/include/config tree/arch/arm64/boot
	touch tree/include/config/kernel.release tree/arch/arm64/boot/Image disk.raw
	build any.yaml --arch amd64 --kernel ./tree
	assert_status 2
	assert_output_has 'is for arm64, and the image is for amd64'
	build any.yaml --arch arm64 --kernel linux-image-cloud-amd64/trixie-backports
	assert_status 2
	assert_output_has 'is for amd64, and the image is for arm64'
	mkdir -p package/DEBIAN
	printf '%s\n' 'Package: mine' 'Version: 1' 'Architecture: arm64' >package/DEBIAN/control
	dpkg-deb --nocheck --build package mine.deb
	build any.yaml --arch x86-64 --kernel mine.deb
	assert_status 2
	assert_output_has 'is for arm64, and the image is for amd64'
	echo '{suite: trixie, postgres: 17, base: ./disk.raw}' >adopted.yaml
	build adopted.yaml --arch "$other"
	assert_status 2
	assert_output_has 'can be adopted only on'
}

@test "a lock that names no architecture is for x86-64" {
	jq --null-input '{schema: 1, name: "any", flavour: "guest", recipe_sha256: "0", image_sha256: "0",
		resolved_on: "2026-01-01", packages: [{name: "bash", version: "1", architecture: "amd64",
		sha256: ("0" * 64), path: "bash.deb"}]}' >old.lock
	build any.yaml --arch arm64 --locked old.lock
	assert_status 2
	assert_output_has 'add --arch amd64'
}

@test "VMs of another architecture are emulated, and a campaign has one architecture" {
	tiny_matrix m.yaml <<<'factors: {system: {a: {image: ./other.yaml}}}'
	run --separate-stderr labrun --matrix m.yaml --dry-run --format json
	assert_json '.accelerator == "emulated"'
	run labrun --matrix m.yaml --dry-run --accel kvm
	assert_status 2
	assert_output_has 'KVM cannot run an image for'

	tiny_matrix m.yaml <<<'factors: {cpu: {a: {image: ./any.yaml}, b: {image: ./other.yaml}}}'
	run labrun --matrix m.yaml --dry-run
	assert_status 2
	assert_output_has 'run a campaign for each architecture'
}

@test "on a host, a recipe follows the host file's architecture or must agree with it" {
	mkdir -p lab/hosts
	echo "{ssh: root@127.0.0.1, ssh_options: [-p, 1], architecture: $other}" >lab/hosts/far.yaml
	echo '{ssh: root@127.0.0.1, ssh_options: [-p, 1]}' >lab/hosts/near.yaml
	tiny_matrix m.yaml <<<'factors: {recipe: {a: {image: ./any.yaml}, b: {image: ./other.yaml}}}'
	run labrun --host far --matrix m.yaml --dry-run
	assert_output_has 'cannot reach far'
	run labrun --host near --matrix m.yaml --dry-run
	assert_status 2
	assert_output_has "the host's \`architecture\` is $own"
	run labrun --host near --host far --matrix m.yaml --dry-run
	assert_status 2
	assert_output_has 'cannot run the same software'
}

@test "a client that could not run its server's pgbench is refused" {
	mkdir -p lab/hosts
	echo '{ssh: root@127.0.0.1, ssh_options: [-p, 1], client_host: load}' >lab/hosts/db.yaml
	echo "{ssh: root@127.0.0.1, ssh_options: [-p, 1], architecture: $other}" >lab/hosts/load.yaml
	run labrun host check db
	assert_status 2
	assert_output_has 'name a client with the same `architecture`'
}

@test "a kernel whose name gives its base pages is planned with those, before any build" {
	run labrun --matrix default --set image=debian13-arm64 --set kernel=linux-image-arm64-16k --dry-run
	assert_status 2
	assert_output_has 'huge_page_size: 2MB'
}
