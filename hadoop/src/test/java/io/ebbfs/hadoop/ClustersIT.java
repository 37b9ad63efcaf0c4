package io.ebbfs.hadoop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.security.PrivilegedExceptionAction;
import java.time.Duration;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileContext;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.fs.FsShell;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.contract.ContractTestUtils;
import org.apache.hadoop.fs.permission.FsAction;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.DtUtilShell;
import org.apache.hadoop.security.token.Token;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Finding a cluster, and who one is there. */
class ClustersIT {
  private static final String SHELL = FsShell.class.getName();

  private final LocalCluster alone = LocalCluster.alone();
  private final LocalCluster pair = LocalCluster.pair();

  @Test
  void aPathCannotSendTheTokenToAnotherCluster() {
    assertThatThrownBy(() -> FileSystem.newInstance(pair.uri(), alone.conf()))
        .hasMessageContaining("is not a cluster that there is a token for")
        .hasMessageContaining(alone.uri().getAuthority());
    assertThatThrownBy(() -> FileSystem.newInstance(pair.uri(), new Configuration()))
        .hasMessageContaining("EBB_CONF_DIR");
  }

  @Test
  void oneProgramCopiesBetweenTwoClusters() throws IOException {
    Configuration conf = new Configuration();
    conf.set("fs.ebb.conf.dir", alone.confDir() + "," + pair.confDir());
    Path file = new Path("/copied");
    try (FileSystem from = FileSystem.newInstance(URI.create("ebb:///"), conf);
        FileSystem to = FileSystem.newInstance(pair.uri(), conf)) {
      ContractTestUtils.writeTextFile(from, file, "moved over", true);
      FileUtil.copy(from, file, to, file, true, conf);

      assertThat(from.exists(file)).isFalse();
      assertThat(ContractTestUtils.readUTF8(to, file, -1)).isEqualTo("moved over");
    }
  }

  @Test
  void aTaskNeedsOnlyTheDelegationTokenAndNeverLogsIt(@TempDir java.nio.file.Path dir)
      throws IOException {
    String tokens = dir.resolve("tokens").toString();
    LocalCluster.hadoop(
        List.of("EBB_CONF_DIR=" + pair.confDir()),
        DtUtilShell.class.getName(),
        "get",
        pair.uri().toString(),
        tokens);
    try (FileSystem fs = FileSystem.newInstance(pair.uri(), pair.conf())) {
      ContractTestUtils.writeTextFile(fs, new Path("/for-task"), "read by a task", true);
    }

    String output =
        LocalCluster.hadoop(
            List.of("HADOOP_TOKEN_FILE_LOCATION=" + tokens),
            "-Droot.level=TRACE",
            SHELL,
            "-cat",
            "ebb:///for-task");

    String secret = Files.readString(Paths.get(pair.confDir(), "token")).strip();
    assertThat(output)
        .contains("read by a task", "DEBUG")
        .doesNotContain(secret.substring(0, 60), "Bearer");
  }

  @Test
  void aProxyUserIsWhoItsTokenSays(@TempDir java.nio.file.Path dir) throws Exception {
    UserGroupInformation proxy =
        UserGroupInformation.createProxyUser("alice", UserGroupInformation.getCurrentUser());
    PrivilegedExceptionAction<FileSystem> connect =
        () -> FileSystem.newInstance(alone.uri(), alone.conf());
    assertThatThrownBy(() -> proxy.doAs(connect)).isInstanceOf(AccessControlException.class);

    Configuration hers = new Configuration();
    hers.set("fs.ebb.setting.dfs.namenode.rpc-address", alone.uri().getAuthority());
    String token = newToken("alice", "guests");
    hers.set("fs.ebb.token.file", Files.writeString(dir.resolve("token"), token).toString());
    Credentials credentials = new Credentials();
    try (FileSystem fs = FileSystem.newInstance(alone.uri(), hers)) {
      Token<?> issued = fs.addDelegationTokens("yarn", credentials)[0];
      assertThat(issued.isManaged()).isFalse();
      assertThat(issued.toString()).contains("token of alice").doesNotContain(token);
    }
    proxy.addCredentials(credentials);

    try (FileSystem fs = proxy.doAs(connect)) {
      assertThat(fs.getHomeDirectory().toUri().getPath()).isEqualTo("/user/alice");
      fs.access(new Path("/"), FsAction.READ_EXECUTE);
      assertThatThrownBy(() -> fs.mkdirs(new Path("/hers")))
          .isInstanceOf(AccessControlException.class);
    }
  }

  @Test
  void aConnectionTakesUpItsUsersNewerTokenAndNobodyElses(@TempDir java.nio.file.Path dir)
      throws Exception {
    Path staffOnly = new Path("/staff-only");
    try (FileSystem admin = FileSystem.newInstance(alone.uri(), alone.conf())) {
      admin.mkdirs(staffOnly, new FsPermission("750"));
      admin.setOwner(staffOnly, null, "staff");
    }
    Configuration conf = new Configuration();
    conf.set("fs.AbstractFileSystem.ebb.impl", "io.ebbfs.hadoop.EbbFs");
    PrivilegedExceptionAction<FileContext> connect =
        () -> FileContext.getFileContext(alone.uri(), conf);
    Token<?> beas = delegationToken(dir, "bea", "guests");
    UserGroupInformation first = UserGroupInformation.createRemoteUser("first");
    UserGroupInformation second = UserGroupInformation.createRemoteUser("second");
    first.addToken(beas);
    second.addToken(beas);
    first.doAs(connect);
    FileContext files = second.doAs(connect);

    first.addToken(delegationToken(dir, "cy", "staff"));
    await()
        .during(Duration.ofMillis(1200))
        .untilAsserted(
            () ->
                assertThatThrownBy(() -> files.access(staffOnly, FsAction.READ))
                    .isInstanceOf(AccessControlException.class));

    first.addToken(delegationToken(dir, "bea", "staff"));
    await().ignoreExceptions().untilAsserted(() -> files.access(staffOnly, FsAction.READ));
  }

  private Token<?> delegationToken(java.nio.file.Path dir, String user, String group)
      throws IOException {
    Configuration conf = alone.conf();
    String token = newToken(user, group);
    conf.set("fs.ebb.token.file", Files.writeString(dir.resolve("token"), token).toString());
    try (FileSystem fs = FileSystem.newInstance(alone.uri(), conf)) {
      return fs.getDelegationToken("yarn");
    }
  }

  private String newToken(String user, String group) {
    return alone
        .ebb("token", "create", "--user", user, "--groups", group)
        .lines()
        .filter(line -> line.startsWith("ey"))
        .findFirst()
        .orElseThrow();
  }

  @Test
  void aTasksWriteGoesOnThroughAFailover() throws Exception {
    UserGroupInformation task = UserGroupInformation.createRemoteUser("task");
    try (FileSystem submitter = FileSystem.newInstance(pair.uri(), pair.conf())) {
      task.addToken(submitter.getDelegationToken("yarn"));
    }
    PrivilegedExceptionAction<FileSystem> connect =
        () -> FileSystem.newInstance(pair.uri(), new Configuration());
    Path file = new Path("/across");
    try (FileSystem fs = task.doAs(connect)) {
      try (FSDataOutputStream out = fs.create(file)) {
        out.writeBytes("before, ");
        out.hsync();
        pair.ebb("haadmin", "-failover", "nn1", "nn2");
        out.writeBytes("after");
      }
      assertThat(pair.ebb("haadmin", "-getServiceState", "nn1")).contains("standby");
      assertThat(ContractTestUtils.readUTF8(fs, file, -1)).isEqualTo("before, after");
    }
  }
}
