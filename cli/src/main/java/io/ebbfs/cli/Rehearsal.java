package io.ebbfs.cli;

import static io.ebbfs.common.config.Settings.DATANODE_ADDRESS;
import static io.ebbfs.common.config.Settings.DATANODE_NAME;
import static io.ebbfs.common.config.Settings.DATA_DIRS;
import static io.ebbfs.common.config.Settings.NAMENODE_ADDRESS;
import static io.ebbfs.common.config.Settings.NAMENODE_HTTP_ADDRESS;
import static io.ebbfs.common.config.Settings.REPLICATION;
import static io.ebbfs.common.config.Settings.TRANSFER_ADDRESS;

import com.google.common.base.Splitter;
import io.ebbfs.cli.daemon.WebServer;
import io.ebbfs.cli.shell.Invocation;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.Daemon;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Provisioning;
import io.ebbfs.datanode.DataNode;
import io.ebbfs.namenode.NameNode;
import io.ebbfs.proto.DatanodeReport;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Proxy;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Goes through Ebb's common paths in the directory that it is given. {@code bin/ebb} runs it once
 * for each build and has the JVM archive the classes that were loaded, which nearly halves the time
 * that commands and daemons take to start.
 */
public final class Rehearsal {
  private static final String ANY_PORT = "127.0.0.1:0";
  private static final List<String> COMMANDS =
      List.of(
          "dfs -put conf /tree",
          "dfs -put -D dfs.blocksize=1536k large /large",
          "dfs -ls -R /",
          "dfs -get /tree copy",
          "dfsadmin -refreshNodes",
          "dfsadmin -report --json",
          "drain start dn1 --wait",
          "drain status",
          "fsck /");

  private Rehearsal() {}

  public static void main(String[] arguments) throws IOException, InterruptedException {
    Path dir = Path.of(arguments[0]);
    Path conf = Files.createDirectory(dir.resolve("conf"));
    Config anyPorts =
        Config.of(
            conf,
            Map.of(
                NAMENODE_ADDRESS.key(),
                ANY_PORT,
                NAMENODE_HTTP_ADDRESS.key(),
                ANY_PORT,
                DATANODE_ADDRESS.key(),
                ANY_PORT,
                TRANSFER_ADDRESS.key(),
                ANY_PORT));
    Provisioning.ensure(anyPorts);
    NameNode.format(anyPorts);
    try (Daemon namenode = NameNode.start(anyPorts);
        WebServer web = WebServer.bind(anyPorts, NAMENODE_HTTP_ADDRESS)) {
      web.serve(namenode);
      askForHealth(web);
      String address = namenode.address().toString();
      Files.write(
          conf.resolve(Config.FILE_NAME),
          List.of(NAMENODE_ADDRESS.key() + "=" + address, REPLICATION.key() + "=1"));
      Config config = anyPorts.with(Map.of(NAMENODE_ADDRESS.key(), address));
      try (Daemon leaving = startDatanode(config, "dn1");
          Daemon staying = startDatanode(config, "dn2");
          EbbAdmin admin = EbbAdmin.connect(config)) {
        while (admin.report().getDatanodesList().stream()
                .filter(DatanodeReport::getReported)
                .count()
            < 2) {
          Thread.sleep(10);
        }
        // Enough blocks that the node which is drained has some, and of both kinds.
        Files.write(dir.resolve("large"), new byte[16 << 20]);
        runCommands(dir);
      }
    }
  }

  private static Daemon startDatanode(Config config, String name) throws IOException {
    return DataNode.start(config.with(Map.of(DATANODE_NAME.key(), name, DATA_DIRS.key(), name)));
  }

  private static void askForHealth(WebServer web) throws IOException {
    URI.create(web.url() + "/health")
        .toURL()
        .openConnection(Proxy.NO_PROXY)
        .getInputStream()
        .close();
  }

  private static void runCommands(Path dir) throws IOException {
    OutputStream nowhere = OutputStream.nullOutputStream();
    Invocation invocation =
        new Invocation(
            InputStream.nullInputStream(), nowhere, System.err, Map.of(), dir, dir, false);
    for (String command : COMMANDS) {
      String[] words = Splitter.on(' ').splitToList(command).toArray(String[]::new);
      if (Ebb.run(invocation, words) != 0) {
        throw new IOException("'ebb " + command + "' failed");
      }
    }
  }
}
