package io.ebbfs.testcluster;

import static com.google.common.io.RecursiveDeleteOption.ALLOW_INSECURE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.ObjectArrays;
import com.google.common.io.MoreFiles;
import io.ebbfs.cli.cluster.ClusterDir;
import io.ebbfs.cli.cluster.Member;
import io.ebbfs.cli.cluster.ProcessId;
import io.ebbfs.cli.cluster.Stopper;
import io.ebbfs.cli.shell.OnExit;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Proxy;
import java.net.URI;
import java.net.URLConnection;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A cluster of real processes, driven through {@code bin/ebb}. Closing it kills and deletes it, as
 * does this JVM's exit.
 */
public final class ProcessCluster implements AutoCloseable {
  private final ClusterDir dir;
  private final EbbLauncher ebb;
  private final OnExit cleanup = OnExit.run(this::destroy);

  private ProcessCluster(EbbLauncher launcher, Path root) {
    this.dir = new ClusterDir(root.toAbsolutePath());
    this.ebb = launcher.with("EBB_CONF_DIR", confDir().toString());
  }

  /**
   * Returns when the cluster is ready.
   *
   * @param root a directory that the cluster has to itself
   * @param options those of {@code ebb cluster start}, such as {@code --datanodes 3}
   */
  public static ProcessCluster start(EbbLauncher launcher, Path root, String... options)
      throws IOException, InterruptedException {
    ProcessCluster cluster = new ProcessCluster(launcher, root);
    String[] start = {"cluster", "start", "--dir", cluster.dir.root().toString()};
    try {
      cluster.ebb.run(ObjectArrays.concat(start, options, String.class));
      return cluster;
    } catch (IOException | InterruptedException e) {
      cluster.close();
      throw e;
    }
  }

  /** Runs commands against this cluster. */
  public EbbLauncher ebb() {
    return ebb;
  }

  public Path confDir() {
    return dir.root().resolve("conf");
  }

  /** Where a daemon serves HTTP. */
  public String httpUrl(String name) throws IOException {
    return "http://" + dir.members(List.of(name)).get(0).httpAddress();
  }

  /** What a daemon's HTTP port answers. Any status but 200 is thrown. */
  public String page(String name, String path, String token) throws IOException {
    URI page = URI.create(httpUrl(name) + path);
    URLConnection connection = page.toURL().openConnection(Proxy.NO_PROXY);
    connection.setRequestProperty("Authorization", "Bearer " + token);
    try (InputStream body = connection.getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    }
  }

  /** For a client in this process. */
  public Config config() throws EbbException {
    return Config.load(confDir(), Map.of());
  }

  /** A process's entry in {@code ebb cluster status --json}. */
  public JsonNode status(String name) throws IOException, InterruptedException {
    for (JsonNode process : ebb.run("cluster", "status", "--json").json().path("processes")) {
      if (process.path("name").asText().equals(name)) {
        return process;
      }
    }
    throw new IllegalArgumentException("The cluster has no process " + name);
  }

  public boolean isRunning(String name) throws IOException {
    return dir.members(List.of(name)).get(0).process().filter(ProcessId::isRunning).isPresent();
  }

  /** Adds nodes to the exclude file. It takes effect at {@code dfsadmin -refreshNodes}. */
  public void exclude(String... names) throws IOException {
    Files.write(confDir().resolve("dfs.exclude"), List.of(names), APPEND);
  }

  /** Sends SIGKILL to all of them at once, and returns when they have exited. */
  public void kill(String... names) throws IOException {
    Stopper.kill(dir.members(List.of(names)));
  }

  /** Sends SIGSTOP: they keep their connections, and answer nothing. */
  public void freeze(String... names) throws IOException, InterruptedException {
    signal("-STOP", names);
  }

  public void thaw(String... names) throws IOException, InterruptedException {
    signal("-CONT", names);
  }

  private void signal(String signal, String... names) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of("bash", "-c", "kill \"$@\"", "kill", signal));
    for (Member member : dir.members(List.of(names))) {
      command.add(Long.toString(member.process().orElseThrow().pid()));
    }
    if (new ProcessBuilder(command).inheritIO().start().waitFor() != 0) {
      throw new IOException("Could not signal " + List.of(names));
    }
  }

  /** Deletes all that a process has stored. */
  public void wipe(String name) throws IOException, InterruptedException {
    MoreFiles.deleteRecursively(Path.of(status(name).path("dir").asText()), ALLOW_INSECURE);
  }

  @Override
  public void close() {
    cleanup.close();
  }

  private void destroy() {
    try {
      if (Files.exists(dir.root())) {
        Stopper.kill(dir.members());
        MoreFiles.deleteRecursively(dir.root(), ALLOW_INSECURE);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
