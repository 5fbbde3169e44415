# Completion of labrun in bash. The script beside this one knows what to offer.

_labrun() {
	local candidates candidate word words=() unfinished=$2
	candidates=$(dirname "$(realpath "${BASH_SOURCE[0]}")")/candidates
	# bash makes three words of --option=value.
	for word in "${COMP_WORDS[@]:0:COMP_CWORD}"; do
		[ "$word" = = ] || words+=("$word")
	done

	COMPREPLY=()
	while IFS= read -r candidate; do
		case $candidate in
		:files | :folders)
			local action=file
			[ "$candidate" = :files ] || action=directory
			compopt -o filenames
			mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -A $action -- "$unfinished")
			;;
		"$unfinished"*) COMPREPLY+=("$candidate") ;;
		esac
	done < <("$candidates" "${words[@]}" "$unfinished")
}

complete -F _labrun labrun
