package io.ebbfs.testcluster.bench;

import java.nio.file.Path;

/** Where bin/bench has put things. */
final class Checkout {
  static final Path HOME = Path.of(System.getProperty("ebb.home", ""));
  static final Path HARNESS_CLASSES = HOME.resolve("test-cluster/target/classes");
  static final Path EBB_HADOOP_JAR = HOME.resolve("hadoop/target/ebb-hadoop.jar");
  static final Path HDFS_SETTINGS = HOME.resolve("test-cluster/hdfs-peer");
  static final Path HDFS = HOME.resolve("test-cluster/target/hdfs-peer");
  static final Path HADOOP_CLIENT_JARS = HDFS.resolve("client/*");
  static final Path HADOOP_SERVER_JARS = HDFS.resolve("server/*");

  private Checkout() {}
}
