# shellcheck shell=bash disable=SC2154,SC2034 # variables are shared with lib.sh
# What the scenarios of the gmon command share.

# profile SOURCE MODE [ARGUMENT...]
profile() {
	needs_reader
	build "$1" "$2"
	if [[ -z $EMULATOR ]]; then
		gmon run -q -- ./app "${@:3}" >out
	else
		rm -rf gmon.data
		mode=preloaded run GMON_DETAIL=gmon.data "${@:3}"
		expect_status 0
	fi
}

# refused PATTERN ARGUMENT... expects gmon to fail with a message.
refused() {
	status=0
	gmon "${@:2}" >out 2>err || status=$?
	expect_status 1
	expect_text err "$1"
}

# little_endian BYTES NUMBER prints hex, for unhex.
little_endian() { printf "%0$(($1 * 2))x\n" "$2" | fold -w 2 | tac | tr -d '\n'; }

# detail_file turns lines of 'TYPE NUMBER...|STRING|...' into a detail file; see gmon-detail(5).
detail_file() {
	local folder items
	needs basenc
	folder=$(mktemp -d -p .)
	LC_ALL=C awk -F '|' -v folder="$folder" '
		function number(n,   hex) {
			for (; n >= 128; n = int(n / 128)) hex = hex sprintf("%02X", n % 128 + 128)
			return hex sprintf("%02X", n)
		}
		BEGIN { for (i = 1; i < 256; i++) code[sprintf("%c", i)] = sprintf("%02X", i) }
		{
			count = split($1, words, " ")
			if (words[1] != type) file = sprintf("%s/%09d.%d", folder, NR, type = words[1])
			hex = number(count - 1)
			for (i = 2; i <= count; i++) hex = hex number(words[i] + 0)
			hex = hex number(NF - 1)
			for (i = 2; i <= NF; i++) {
				hex = hex number(length($i))
				for (at = 1; at <= length($i); at++) hex = hex code[substr($i, at, 1)]
			}
			printf "%s", hex >file
		}'
	: >"$folder/end.0"
	printf 'GMONDTL\n\1\0\0\0'
	for items in "$folder"/*; do
		{ little_endian 4 "${items##*.}" && little_endian 4 $(($(wc -c <"$items") / 2)); } | "$tests/unhex" >record
		basenc --base16 -d "$items" >>record
		cat record
		# gzip ends with the same checksum, and then the size.
		gzip -1 <record | tail -c 8 | head -c 4
	done
	rm -r "$folder" record
}
