# shellcheck shell=bash
# The everyday commands of `hadoop fs`. Where it can be, an effect is checked through `ebb dfs`.

try_shell() {
  fetch tools
  start_ebb --datanodes 3 -D dfs.blocksize=1m
  hadoop_settings "fs.defaultFS=$(ebb cluster status --json | jq -r .uri)" >conf/core-site.xml
  make_tree tree
  seq 1 1000 >one
  seq 1001 3000 >two
  cat one two >both
  check_copying
  check_looking
  check_editing
  check_attributes
  check_deleting
}

check_copying() {
  step "hadoop fs: copying"
  hadoop fs -mkdir -p /t/parts
  hadoop fs -put tree ebb:///t
  ebb dfs -get /t/tree by-ebb >/dev/null
  expect_same_tree tree by-ebb
  hadoop fs -get /t/tree by-hadoop
  expect_same_tree tree by-hadoop

  hadoop fs -put one two /t/parts
  expect_refusal "File exists" hadoop fs -put one /t/parts
  expect_bytes both hadoop fs -cat '/t/parts/*'
  expect_bytes <(head -c 1024 two) hadoop fs -head /t/parts/two
  expect_bytes <(tail -c 1024 two) hadoop fs -tail /t/parts/two
  hadoop fs -getmerge /t/parts merged
  expect_bytes both cat merged
  hadoop fs -put -f - /t/piped <two
  hadoop fs -mv /t/piped /t/moved
  expect_bytes two ebb dfs -cat /t/moved
  expect_refusal "No such file or directory" hadoop fs -cat /t/piped
}

check_looking() {
  step "hadoop fs: looking"
  local bytes sums
  expect "$(find tree -mindepth 1 -printf '/t/%p\n' | sort)" sorted columns 8- hadoop fs -ls -R /t/tree
  expect "/t/tree/deep/er/a b" hadoop fs -find /t -name 'a b'
  expect "regular file 5300000 3 1048576 644" hadoop fs -stat '%F %b %r %o %a' /t/tree/large
  bytes=$(find tree -type f -exec cat {} + | wc -c)
  expect "$bytes $((3 * bytes)) /t/tree" columns 1- hadoop fs -du -s /t/tree
  expect "4 9 $bytes /t/tree" columns 1- hadoop fs -count /t/tree
  expect "Size"$'\n'"$(ebb dfs -df --json | jq .capacityBytes)" columns 2 hadoop fs -df /
  hadoop fs -test -d /t/tree
  expect_refusal "" hadoop fs -test -s /t/tree/nothing

  hadoop fs -D dfs.blocksize=2m -cp /t/tree/large /t/reblocked
  expect 2097152 ebb dfs -stat %o /t/reblocked
  sums=$(ebb dfs -checksum --json /t/tree/large /t/moved | jq -r '.entries[].checksum')
  expect "$sums" last_checksum_digits /t/reblocked /t/moved
}

last_checksum_digits() {
  hadoop fs -checksum "$@" | cut -f 3 | grep -o '.\{8\}$'
}

check_editing() {
  step "hadoop fs: editing"
  hadoop fs -appendToFile one /t/log
  hadoop fs -appendToFile - /t/log <two
  expect_bytes both ebb dfs -cat /t/log
  hadoop fs -truncate -w 5000 /t/log >/dev/null
  expect_bytes <(head -c 5000 both) ebb dfs -cat /t/log
  ebb dfs -cp /t/log /t/parts/three >/dev/null
  hadoop fs -concat /t/parts/{one,two,three}
  expect_bytes <(cat both && head -c 5000 both) ebb dfs -cat '/t/parts/*'
}

check_attributes() {
  step "hadoop fs: attributes"
  hadoop fs -touch /t/new
  expect 0 ebb dfs -stat %b /t/new
  TZ=UTC hadoop fs -touch -m -t 20200102:030405 /t/log
  hadoop fs -chmod 640 /t/log
  hadoop fs -chown ann:staff /t/log
  hadoop fs -cp -p /t/log /t/kept
  expect "640 ann staff 1577934245000" ebb dfs -stat '%a %u %g %Y' /t/kept
  hadoop fs -setrep -w 2 /t/tree/large >/dev/null
  expect 2 ebb dfs -stat %r /t/tree/large

  ebb token create --user bo >bo.token 2>/dev/null
  EBB_TOKEN_FILE=bo.token expect_refusal "Permission denied" hadoop fs -cat /t/kept
}

check_deleting() {
  step "hadoop fs: deleting"
  expect_refusal "Directory is not empty" hadoop fs -rmdir /t/tree
  hadoop fs -D fs.trash.interval=60 -rm /t/moved
  expect_bytes two ebb dfs -cat '/user/*/.Trash/Current/t/moved'
  hadoop fs -D fs.trash.interval=60 -expunge -immediate
  hadoop fs -rm -r /t >/dev/null
  expect 0 columns 2 ebb dfs -count /
}
