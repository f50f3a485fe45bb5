# shellcheck shell=bash disable=SC2154 # variables are shared with lib.sh
# How costs grow with the job.

# growth LABEL SMALL LARGE, where each command has an @ in place of "linked" or "plain".
growth() {
	measure $((rounds / 2 + 1)) "${2/@/linked}" "${3/@/linked}" "${2/@/plain}" "${3/@/plain}"
	row "$1" "time $(median %.1fx 'cpu(2) / cpu(1)'), memory $(median %.1fx 'kib(2) / kib(1)')"
	row "  the same, unprofiled" "time $(median %.1fx 'cpu(4) / cpu(3)'), memory $(median %.1fx 'kib(4) / kib(3)')"
}

bench_scale() {
	printf '\nTen times the job\n'
	build threads
	build arcs
	growth "short threads, 4,000 to 40,000" "./threads.@ churn 4000" "./threads.@ churn 40000"
	growth "live threads, 500 to 5,000" "./threads.@ idle 500" "./threads.@ idle 5000"
	build_variant few-arcs arcs -DCALLERS=40
	growth "arcs, 16,000 to 160,000" "./few-arcs.@ 1 20" "./arcs.@ 1 20"
	build_variant text10 threads -DTEXT_BYTES=10000000
	build_variant text100 threads -DTEXT_BYTES=100000000
	growth "text, 10 to 100 MB" ./text10.@ ./text100.@
	row "gmon.out for 100 MB of text, bytes" "$(stat -c %s gmon.out)"
}
