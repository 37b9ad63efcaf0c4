# shellcheck shell=bash
# shellcheck disable=SC2154 # The variables are those of bin/try-hadoop and harness.sh.
# Copies a tree from a real HDFS into Ebb, as docs/hadoop.md says to.

try_move_in() {
  fetch tools
  fetch server
  step "Starting HDFS and Ebb"
  start_hdfs
  start_ebb --datanodes 3
  make_tree tree
  hadoop fs -put tree "$hdfs/data"
  hadoop fs -chown -R ann:staff "$hdfs/data/deep"
  hadoop fs -chmod 600 "$hdfs/data/large"

  step "hadoop fs -cp"
  hadoop fs -cp -p "$hdfs/data" ebb:///copied
  expect_moved_in /copied

  step "DistCp"
  move_in
  expect_moved_in /data

  step "DistCp again, after changes"
  # The same length, so that only its checksum or its time gives it away.
  shred --exact -n 1 tree/deep/er/é
  echo more | tee -a tree/large >tree/new
  rm tree/nothing
  hadoop fs -put -f tree/deep/er/é "$hdfs/data/deep/er"
  hadoop fs -put tree/new "$hdfs/data"
  hadoop fs -appendToFile tree/new "$hdfs/data/large"
  hadoop fs -rm "$hdfs/data/nothing" >/dev/null
  move_in
  expect 3 distcp_counter "Files Copied"
  expect 6 distcp_counter "Files Skipped"
  expect_moved_in /data
}

move_in() {
  hadoop distcp -D dfs.checksum.combine.mode=COMPOSITE_CRC -update -delete -pugpt "$hdfs/data" ebb:///data
}

# From what the last command printed.
distcp_counter() {
  sed -n "s/^\s*$1=//p" stderr
}

# The bytes are read back without Hadoop.
expect_moved_in() {
  rm -rf back
  ebb dfs -get "$1" back >/dev/null
  expect_same_tree tree back
  expect "$(attributes "$hdfs/data")" attributes "ebb://$1"
}

attributes() {
  hadoop fs -stat '%n %F %a %u %g' "$1/*" "$1/deep/er/*"
}

# A namenode and one datanode, on ports of the kernel's choice. Sets hdfs to its URI.
start_hdfs() {
  local log=$logs/$trial/hdfs-namenode.log any=127.0.0.1:0
  # The Maven jars hold no web pages, and the daemons need these folders to exist.
  mkdir -p conf/webapps/{hdfs,datanode,static}
  printf 'log4j.logger.org.apache.hadoop.%s=INFO\n' hdfs.server.namenode.NameNode mapreduce.Job >>conf/log4j.properties
  hadoop_settings "hadoop.tmp.dir=$work/tmp" "mapreduce.jobtracker.staging.root.dir=$work/tmp" \
    mapreduce.client.completion.pollinterval=200 >conf/core-site.xml
  hadoop_settings dfs.replication=1 dfs.blocksize=1m dfs.namenode.http-address=$any \
    dfs.datanode{,.ipc,.http}.address=$any >conf/hdfs-site.xml

  local daemon=("${java[@]}" -cp "$work/conf:$peer/server/*") server=org.apache.hadoop.hdfs.server
  "${daemon[@]}" $server.namenode.NameNode -fs hdfs://$any -format -nonInteractive >"$log" 2>&1
  "${daemon[@]}" $server.namenode.NameNode -fs hdfs://$any >"$log" 2>&1 &
  children+=($!)
  await "HDFS's namenode" grep -q "RPC up at" "$log"
  hdfs=hdfs://127.0.0.1:$(sed -nE 's/.*RPC up at.*:([0-9]+).*/\1/p' "$log")
  "${daemon[@]}" $server.datanode.DataNode -fs "$hdfs" >"$logs/$trial/hdfs-datanode.log" 2>&1 &
  children+=($!)
  await "HDFS's datanode" hdfs_has_room
}

hdfs_has_room() {
  [[ $(columns 4 hadoop fs -df "$hdfs/") == *[1-9]* ]]
}
