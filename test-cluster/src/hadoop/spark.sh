# shellcheck shell=bash
# shellcheck disable=SC2154 # The variables are those of bin/try-hadoop and harness.sh.
# Spark writes and reads a partitioned Parquet table while a datanode is drained. Every block has one
# copy, so any that the drain missed would be lost with the node.

try_spark() {
  fetch spark
  step "Starting Ebb and Spark"
  start_ebb --datanodes 4 -D dfs.replication=1 -D dfs.blocksize=64k
  make_sales 1 >early.csv
  make_sales 2 >late.csv
  ebb dfs -mkdir /csv
  ebb dfs -put early.csv late.csv /csv >/dev/null
  start_spark
  sql "CREATE TABLE sales (id BIGINT, cents BIGINT, note STRING, region INT)
    USING parquet PARTITIONED BY (region) LOCATION 'ebb:///sales'"
  load_sales early.csv
  expect_totals early.csv
  expect 1 distinct ebb dfs -stat %r '/sales/*/*.parquet'
  (($(table_blocks_on dn2) > 0)) || fail "dn2 has nothing of the table, so draining it would show nothing."

  step "Writing while dn2 is drained"
  ebb drain start dn2 --limit 64k
  while_draining load_sales late.csv
  step "Reading while dn2 is drained"
  while_draining expect_totals early.csv late.csv

  step "Reading while the drain ends at full speed"
  ebb drain limit off dn2 >/dev/null &
  children+=($!)
  expect_totals early.csv late.csv
  wait $!
  unset 'children[-1]'
  ebb drain wait dn2 --timeout 3m

  step "Reading after dn2 is wiped"
  ebb node remove dn2
  ebb cluster stop dn2
  rm -r "$work/ebb/dn2"
  expect_totals early.csv late.csv
  expect "$(printf '/sales/region=%d\n' {0..7})" columns 8 ebb dfs -ls -d '/sales/region=*'
  ebb fsck / >"$logs/$trial/fsck.log" || fail "fsck found missing blocks."
}

# 500,000 lines of id, cents, note and region. The notes hardly compress.
make_sales() {
  awk -v batch="$1" 'function below(n) { return int(rand() * n) }
    BEGIN {
      srand(batch)
      for (i = 0; i < 500000; i++)
        printf "%d,%d,%d-%d,%d\n", batch * 500000 + i, below(100000), below(1e9), below(1e9), below(8)
    }'
}

load_sales() {
  sql "CREATE OR REPLACE TEMPORARY VIEW batch (id BIGINT, cents BIGINT, note STRING, region INT)
    USING csv OPTIONS (path 'ebb:///csv/$1')"
  sql "INSERT INTO sales SELECT /*+ COALESCE(2) */ * FROM batch"
}

# What Spark finds in every column of the table must be what awk finds in the local files.
expect_totals() {
  local totals
  totals=$(awk -F '[,-]' '{ rows[$5]++; ids[$5] += $1; cents[$5] += $2; notes[$5] += $3 + $4 }
    END { for (r in rows) printf "[%d,%d,%.0f,%.0f,%.0f]\n", r, rows[r], ids[r], cents[r], notes[r] }' "$@" | sort)
  sql "SELECT region, count(*), sum(id), sum(cents),
      sum(bigint(split_part(note, '-', 1)) + bigint(split_part(note, '-', 2)))
    FROM parquet.\`ebb:///sales\` GROUP BY region ORDER BY region" >totals
  expect "$totals" cat totals
  echo "The totals of $(cat "$@" | wc -l) rows are right."
}

# Fails unless the drain moved bytes during the command, and is still not over.
while_draining() {
  local before after
  before=$(bytes_moved_so_far)
  "$@"
  after=$(bytes_moved_so_far)
  ((after > before)) || fail "The drain moved nothing during $*."
  echo "Meanwhile the drain moved $((after - before)) bytes, and it goes on."
}

bytes_moved_so_far() {
  ebb drain status dn2 --json | jq -e '.drains[] | select(.state == "DECOMMISSION_INPROGRESS") | .bytesMoved' ||
    fail "The drain ended too soon to overlap with Spark."
}

table_blocks_on() {
  ebb fsck /sales -locations | grep -c "($1)"
}

distinct() {
  "$@" | sort -u
}

start_spark() {
  local options=(--add-opens=java.base/{java.lang,java.lang.invoke,java.nio,java.util,sun.nio.ch}"=ALL-UNNAMED"
    -Dspark.{master='local[2]',ui.enabled=false,driver.{host,bindAddress}=127.0.0.1,sql.shuffle.partitions=2}
    # Several row groups and splits to a file make readers seek.
    -Dspark.{hadoop.parquet.block.size=262144,sql.files.maxPartitionBytes=512k})
  coproc spark {
    SPARK_LOCAL_IP=127.0.0.1 exec "${java[@]}" -Xmx2g "${options[@]}" -cp "$peer/spark/*:$ebb_jar" \
      "$checkout/test-cluster/src/main/java/io/ebbfs/testcluster/spark/SparkSql.java" 2>"$logs/$trial/spark.log"
  }
  children+=($!)
}

# Prints the rows of a statement's result.
sql() {
  local row
  echo "${1//$'\n'/ }" >&"${spark[1]}"
  while read -r -t 300 -u "${spark[0]}" row; do
    [[ -n $row ]] || return 0
    echo "$row"
  done
  fail "Spark failed or hung in: $1"
}
