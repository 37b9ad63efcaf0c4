package io.ebbfs.testcluster.bench.report;

/** Something that is measured. The sizes in the titles are those of a run at full scale. */
public enum Figure {
  SMALL_WRITE("Create, write and close 64 KiB files", "files/s"),
  SMALL_DRAIN("Drain, 10,000 files of 64 KiB", "s"),
  SMALL_REPAIR("Repair, 10,000 files of 64 KiB", "s"),
  SMALL_READ_P99("Read p99 in a drain of small files", "ms"),
  LARGE_WRITE("Create, write and close 128 MiB files", "files/s"),
  LARGE_DRAIN("Drain, 4 GiB in 128 MiB blocks", "s"),
  LARGE_REPAIR("Repair, 4 GiB in 128 MiB blocks", "s"),
  LARGE_READ_P99("Read p99 in a drain of large files", "ms"),
  STREAM_WRITE("Stream write, 1 GiB", "MiB/s"),
  STREAM_WRITE_CPU("Stream write, CPU", "s"),
  STREAM_READ("Stream read", "MiB/s"),
  PREAD_P50("4 KiB positional read, p50", "us"),
  PREAD_P99("4 KiB positional read, p99", "us"),
  MKDIR("mkdir", "ops/s"),
  CREATE("create", "ops/s"),
  STAT("stat", "ops/s"),
  LIST("list of 100", "ops/s"),
  RENAME("rename", "ops/s"),
  DELETE("delete", "ops/s"),
  MILLION_LOAD("1 million files: load, per file", "us"),
  MILLION_HEAP("1 million files: heap per file", "B"),
  MILLION_RSS("1 million files: namenode RSS", "MiB"),
  MILLION_ANSWER("1 million files: restart to first answer", "s"),
  MILLION_READY("1 million files: restart to all reported", "s"),
  MILLION_CALM("1 million files: longest call with no drain", "ms"),
  MILLION_STALL("1 million files: longest call as drains start and end", "ms"),
  LS("dfs -ls /", "s"),
  FIRST_WRITE("Blank cluster to first write", "s"),
  TENFOLD_DRAIN("Drain, 100,000 files of 64 KiB", "s"),
  TENFOLD_LOAD("10 million files: load, per file", "us"),
  TENFOLD_HEAP("10 million files: heap per file", "B"),
  TENFOLD_RSS("10 million files: namenode RSS", "MiB"),
  TENFOLD_ANSWER("10 million files: restart to first answer", "s"),
  TENFOLD_READY("10 million files: restart to all reported", "s"),
  TENFOLD_CALM("10 million files: longest call with no drain", "ms"),
  TENFOLD_STALL("10 million files: longest call as drains start and end", "ms"),
  WIDE_CALM("1 million entries: longest call of another, before", "ms"),
  WIDE_LIST("1 million entries: list", "s"),
  WIDE_LIST_STALL("1 million entries: longest call during the list", "ms"),
  WIDE_DELETE("1 million entries: delete", "s"),
  WIDE_DELETE_STALL("1 million entries: longest call from the delete on", "ms");

  private final String title;
  private final String unit;

  Figure(String title, String unit) {
    this.title = title;
    this.unit = unit;
  }

  public String title() {
    return title;
  }

  public String unit() {
    return unit;
  }
}
