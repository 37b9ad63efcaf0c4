# shellcheck shell=bash
# What bin/simulate and bin/chaos share: they compile their own classes, and mutants of Ebb's, against
# the checkout's jars, into a directory that goes when they exit.

: "${home:?}"
jdk=${JAVA_HOME:+$JAVA_HOME/bin/}
libraries="$home/cli/target/lib/*"

# This builds the jars if they are out of date.
"$home/bin/ebb" --help >/dev/null

scratch=$(mktemp -d)
trap 'rm -rf -- "$scratch"' EXIT

# compile OUTPUT SOURCE...
compile() {
  "${jdk}javac" -J-XX:TieredStopAtLevel=1 -proc:none -cp "$scratch/tools:$libraries" \
    -sourcepath "$home/test-cluster/src/main/java" -d "$@"
}

# mutate DIRECTORY NAME: patches copies of the files that a mutant names, into $scratch/mutant/classes.
mutate() {
  local patch=$1/$2.patch copy=$scratch/mutant files
  if [[ ! -f $patch ]]; then
    echo "$2: there is no such mutant in $1."
    return 1
  fi
  mapfile -t files < <(sed -n 's|^+++ b/||p' "$patch")
  rm -rf -- "$copy"
  mkdir "$copy"
  if ! (cd "$home" && cp --parents -- "${files[@]}" "$copy" && cd "$copy" &&
    git apply "$patch" && compile classes "${files[@]}"); then
    echo "$2: the patch no longer fits the code; bring it up to date."
    return 1
  fi
}
