# shellcheck shell=bash
# shellcheck disable=SC2154 # The variables are those of bin/try-hadoop and harness.sh.
# What the trials of bin/try-hadoop share. Each runs in a directory and on a cluster of its own.

work=
children=()

fail() {
  printf 'try-hadoop: %s\n' "$1" >&2
  exit 1
}

step() {
  printf '\n== %s (%d s)\n' "$1" $SECONDS
}

maven() {
  (cd "$checkout" && mvn -B -q "$@" >&2 </dev/null)
}

# Puts the jars of a profile of hdfs-peer/pom.xml in $peer/PROFILE.
fetch() {
  [[ ! -d $peer/$1 ]] || return 0
  maven -f test-cluster/hdfs-peer/pom.xml "-P$1" "-DoutputDirectory=$peer/$1.part" -DincludeScope=runtime \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies
  mv "$peer/$1.part" "$peer/$1"
}

set_up() {
  work=$(mktemp -d -t try-hadoop.XXXXXX)
  mkdir -p "$work"/{conf,tmp} "$logs/$trial"
  cd "$work" || exit
  export EBB_CONF_DIR=$work/ebb/conf
  unset EBB_TOKEN_FILE
  cp "$checkout/test-cluster/hdfs-peer/log4j.properties" conf
  echo "log4j.appender.console.target=System.err" >>conf/log4j.properties
  # Names are resolved from this file alone, never through DNS.
  echo "127.0.0.1 localhost $HOSTNAME" >hosts
  java=("${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
    "-Djdk.net.hosts.file=$work/hosts" -Djava.net.preferIPv4Stack=true "-Djava.io.tmpdir=$work/tmp")
}

clean_up() {
  [[ -n $work ]] || return 0
  cd "$checkout" || exit
  if ((${#children[@]})); then
    kill -KILL "${children[@]}" || true
    wait "${children[@]}" || true
  fi 2>/dev/null
  if [[ -d $work/ebb/logs ]]; then
    ebb cluster stop >/dev/null || true
    cp "$work"/ebb/logs/* "$logs/$trial" || true
  fi
  rm -rf "$work"
  work='' children=()
}

ebb() {
  "$checkout/bin/ebb" "$@"
}

start_ebb() {
  ebb cluster start --dir "$work/ebb" "$@" >/dev/null 2>"$logs/$trial/start.log" || fail "$(<"$logs/$trial/start.log")"
}

# `hadoop fs` and `hadoop distcp`, without the scripts of a Hadoop installation.
hadoop() {
  local -A main=([fs]=fs.FsShell [distcp]=tools.DistCp)
  echo "hadoop $*" | tee -a "$logs/$trial/hadoop.log" >&2
  timeout --foreground 5m "${java[@]}" -cp "$work/conf:$peer/tools/*:$ebb_jar" \
    "org.apache.hadoop.${main[$1]}" "${@:2}" 2>"$work/stderr" && return
  local status=$?
  tee -a "$logs/$trial/hadoop.log" <"$work/stderr" | sed '/NativeCodeLoader/d; s/^/  /' >&2
  return $status
}

# Writes Hadoop's XML from KEY=VALUE arguments.
hadoop_settings() {
  local setting
  echo "<configuration>"
  for setting; do
    echo "<property><name>${setting%%=*}</name><value>${setting#*=}</value></property>"
  done
  echo "</configuration>"
}

# expect OUTPUT COMMAND...: it succeeds, and prints that.
expect() {
  local output
  output=$("${@:2}") || fail "This failed: ${*:2}"
  [[ $output == "$1" ]] || fail "${*:2}"$'\n'"printed:"$'\n'"$output"$'\n'"and not:"$'\n'"$1"
}

# expect_bytes FILE COMMAND...: it succeeds, and prints that file.
expect_bytes() {
  "${@:2}" >"$work/stdout" || fail "This failed: ${*:2}"
  cmp -- "$1" "$work/stdout" || fail "${*:2} printed the wrong bytes."
}

# expect_refusal WORDS hadoop ...: it exits with 1, and says those words, if any.
expect_refusal() {
  local status=0
  "${@:2}" || status=$?
  ((status == 1)) || fail "${*:2} exited with $status, and not 1."
  [[ $(<"$work/stderr") == *"$1"* ]] || fail "${*:2} did not say '$1'."
}

expect_same_tree() {
  diff -r -- "$1" "$2" || fail "$2 differs from $1."
}

# columns 1,3 COMMAND...: those words of each line of its output.
columns() {
  "${@:2}" | sed -E 's/^ +//; s/ +/ /g' | cut -d ' ' -f "$1"
}

sorted() {
  "$@" | sort
}

await() {
  local deadline=$((SECONDS + 180))
  until "${@:2}"; do
    ((SECONDS < deadline)) || fail "Gave up waiting for $1."
    sleep 0.2
  done
}

# Awkward names, an empty file and directory, and a file of six blocks of 1 MiB.
make_tree() {
  local name
  mkdir -p "$1"/{empty,deep/er}
  : >"$1/nothing"
  head -c 5300000 /dev/urandom >"$1/large"
  for name in 'a b' 'é' '日本語' '100%20' 'x=1' 'a+b' 'a#b'; do
    head -c $((1 + RANDOM)) /dev/urandom >"$1/deep/er/$name"
  done
}
