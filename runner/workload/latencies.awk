# Reduces pgbench's logs to a histogram with lines of "LEAST WIDTH COUNT", in microseconds.
# Keeping four digits bounds it at 9000 lines for each power of ten, however long the logs are.

# The latency is a word for a transaction that failed or was skipped.
NF >= 6 && $3 ~ /^[0-9]+$/ {
	count[substr($3, 1, 4) " " length($3)]++
}

END {
	for (bucket in count) {
		split(bucket, part, " ")
		width = part[2] > 4 ? 10 ^ (part[2] - 4) : 1
		printf "%.0f %.0f %.0f\n", part[1] * width, width, count[bucket]
	}
}
