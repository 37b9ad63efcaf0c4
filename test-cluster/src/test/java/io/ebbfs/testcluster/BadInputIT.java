package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.Workbench.processesUnder;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ObjectArrays;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Each mistake gets one sentence and exit code 1, and the one stored file outlives them all. */
class BadInputIT {
  private static final String[] ANY_DATANODE_PORTS = {
    "-Ddfs.datanode.address=127.0.0.1:0",
    "-Debb.datanode.transfer.address=127.0.0.1:0",
    "-Ddfs.datanode.http.address=127.0.0.1:0"
  };

  @TempDir static Path dir;
  private static ProcessCluster cluster;
  private static EbbLauncher ebb;

  @BeforeAll
  static void start() throws Exception {
    cluster =
        ProcessCluster.start(Workbench.launcher(dir), dir.resolve("cluster"), "--datanodes", "1");
    ebb = cluster.ebb();
    Files.writeString(dir.resolve("file"), "precious");
    ebb.run("dfs", "-put", "file", "/file");
  }

  @AfterEach
  void nothingIsLost() throws Exception {
    assertThat(ebb.run("dfs", "-cat", "/file").out()).isEqualTo("precious");
  }

  @AfterAll
  static void stop() throws IOException {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void aMissingPath() throws Exception {
    assertThat(refusal("dfs", "-cat", "/absent")).contains("/absent");
    assertThat(refusal("dfs", "-put", "absent", "/")).contains("absent");
    assertThat(refusal("fsck", "/absent")).contains("/absent");
    assertThat(refusal("demo", "absent")).contains("no such file or directory");
  }

  @Test
  void aBadName() throws Exception {
    assertThat(refusal("dfs", "-mkdir", "/" + "n".repeat(2000))).contains("longer than");
    assertThat(refusal("drain", "wait", "dn9")).contains("dn9");
    assertThat(refusal("cluster", "stop", "dn1", "dn9")).contains("no process 'dn9'");
  }

  @Test
  void aWrongSetting() throws Exception {
    assertThat(refusal("datanode", "-D", "dfs.datanode.du.reserved=lots"))
        .contains("dfs.datanode.du.reserved cannot be 'lots'");
    assertThat(refusal("cluster", "restart", "dn1", "-D", "dfs.blocksize=1"))
        .contains("dfs.blocksize");
    assertThat(ebb.run("fsck", "-D", "dfs.replicaton=2").err())
        .contains("did you mean dfs.replication?");
  }

  @Test
  void aDaemonTakesOptionsBeforeItsName() throws Exception {
    assertThat(refusal("-D", "dfs.datanode.du.reserved=lots", "--conf=cluster/conf", "datanode"))
        .contains("dfs.datanode.du.reserved cannot be 'lots'");
    assertThat(
            refusal(
                "-Ddfs.namenode.rpc-address=127.0.0.1:0",
                "namenode",
                "-Ddfs.namenode.http-address=127.0.0.1:0"))
        .contains("cluster/nn1", "in use");
  }

  @Test
  void aPortInUse() throws Exception {
    try (ServerSocket busy = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      String address = "127.0.0.1:" + busy.getLocalPort();
      String setting = "-Ddfs.namenode.rpc-address=" + address;

      assertThat(refusal("cluster", "start", "--dir", "second", "--datanodes", "1", setting))
          .contains("nn1 did not start", "Cannot listen on " + address);
      assertThat(dir.resolve("second")).doesNotExist();
      assertThat(processesUnder(dir.resolve("second"))).isEmpty();

      assertThat(
              datanodeRefusal(
                  "-Ddfs.datanode.data.dir=" + dir.resolve("unused"),
                  "-Ddfs.datanode.address=" + address))
          .contains("Cannot listen on " + address);
      assertThat(dir.resolve("unused")).doesNotExist();
    }
  }

  @Test
  void aNamenodeThatIsDown() throws Exception {
    ebb.run("cluster", "stop", "nn1");
    try {
      assertThat(refusal("dfs", "-ls", "/")).contains("Cannot reach the namenode");
      assertThat(refusal("dfsadmin", "-refreshNodes")).contains("Cannot reach the namenode");
      assertThat(refusal("drain", "wait", "dn1")).contains("Cannot reach the namenode");
      assertThat(refusal("namenode", "-format")).contains(dir.resolve("cluster/nn1").toString());
    } finally {
      ebb.run("cluster", "start");
    }
  }

  @Test
  void aDataDirectoryInUse() throws Exception {
    assertThat(datanodeRefusal("-Ddfs.datanode.data.dir=../dn1")).contains("cluster/dn1", "in use");
    assertThat(
            refusal(
                "namenode",
                "-Ddfs.namenode.rpc-address=127.0.0.1:0",
                "-Ddfs.namenode.http-address=127.0.0.1:0"))
        .contains("cluster/nn1", "in use");
  }

  @Test
  void aDataDirectoryOfAnotherCluster() throws Exception {
    Path namespace = dir.resolve("cluster/nn1");
    Path aside = dir.resolve("nn1 aside");
    ebb.run("cluster", "stop");
    Files.move(namespace, aside);
    try {
      assertThat(refusal("cluster", "start")).contains("dn1 did not start", "cluster");
    } finally {
      ebb.run("cluster", "stop");
      cluster.wipe("nn1");
      Files.move(aside, namespace);
      ebb.run("cluster", "start");
    }
  }

  @Test
  void noJava() throws Exception {
    EbbLauncher.Result result = ebb.with("JAVA_HOME", dir.toString()).attempt("fsck");

    assertThat(result.exitCode()).isEqualTo(1);
    assertThat(result.err()).hasLineCount(1).contains("JDK 17");
  }

  private static String datanodeRefusal(String... settings) throws Exception {
    return refusal(
        Stream.of(ObjectArrays.concat("datanode", ANY_DATANODE_PORTS), settings)
            .flatMap(Stream::of)
            .toArray(String[]::new));
  }

  private static String refusal(String... arguments) throws Exception {
    EbbLauncher.Result result = ebb.attempt(arguments);
    assertThat(result.exitCode()).as("%s", result).isEqualTo(1);
    assertThat(result.err().lines().filter(line -> !line.matches("\\S+Z INFO .*")))
        .as("%s", result)
        .singleElement()
        .asString()
        .startsWith("ebb: ")
        .doesNotContain("Exception", "Internal error");
    return result.err();
  }
}
