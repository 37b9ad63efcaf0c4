package io.ebbfs.testcluster.bench.report;

/** Who does the work. */
public enum Side {
  EBB("Ebb"),
  HDFS("HDFS"),
  COPY("cp+sync");

  private final String title;

  Side(String title) {
    this.title = title;
  }

  public String title() {
    return title;
  }
}
