# Types each line of standard input into a real shell on a terminal, presses Tab, and prints the
# line as it then stands, less the space or slash that ends a completed word.
#
# usage: zsh press-tab.zsh bash|zsh PREFIX
zmodload zsh/zpty
export PREFIX=$2 TERM=dumb HISTFILE=/dev/null

if [[ $1 == bash ]]; then
	# bash-completion finds the file by itself, on the first Tab.
	zpty shell 'XDG_DATA_DIRS=$PREFIX/share INPUTRC=/dev/null bash --norc -i'
	zpty -w shell '. /usr/share/bash-completion/bash_completion'
else
	zpty shell zsh -f -i
	zpty -w shell 'bindkey -e; fpath+=($PREFIX/share/zsh/site-functions)'
	zpty -w shell 'autoload compinit; compinit -u -D'
fi

while IFS= read -r line; do
	# After the Tab: Ctrl-A, and Ctrl-E, to wrap the line in a command that prints it.
	zpty -w shell "$line"$'\t\C-aprintf "%s%s\\n" line: \'\C-e\'"<"end'
	zpty -r shell answer '*<end*'
	answer=${answer##*line:}
	print -r -- "${${answer%%<end*}%[ /]}"
done
zpty -d shell
