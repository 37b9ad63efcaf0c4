package io.ebbfs.cli.demo;

import static io.ebbfs.proto.ErrorCode.CHECKSUM_MISMATCH;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import io.ebbfs.cli.cluster.Member;
import io.ebbfs.cli.shell.Console;
import io.ebbfs.cli.shell.Context;
import io.ebbfs.client.EbbAdmin;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.text.Units;
import io.ebbfs.proto.DatanodeReport;
import io.ebbfs.proto.DrainStatus;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The steps of the demo. Each is a command that a user could type, and is shown as it runs. */
final class Demo {
  private static final String STORED = "/demo";
  private static final String LINKS = "source";
  private static final String COPY = "copy";
  private static final int MOST_LISTED = 10;

  private final Context context;
  private final Console console;
  private final SourceTree source;
  private final Sandbox sandbox;

  Demo(Context context, SourceTree source, Sandbox sandbox) {
    this.context = context;
    this.console = context.console();
    this.source = source;
    this.sandbox = sandbox;
  }

  void run() throws IOException, InterruptedException {
    say("Working in " + sandbox.create() + ".");
    startCluster();
    Duration stored = store();
    DrainStatus drain;
    try (EbbAdmin admin =
        EbbAdmin.connect(Config.load(sandbox.dir().resolve(".ebb/conf"), Map.of()))) {
      drain = drainFullestNode(admin);
    }
    destroy(drain.getNode());
    Duration read = readBack();
    step("Stop the cluster");
    ebb("cluster", "stop");
    summarize(stored, drain, read);
  }

  private void startCluster() throws IOException, InterruptedException {
    step("Start a namenode and five datanodes, each a process of its own");
    List<String> words = new ArrayList<>(List.of("cluster", "start", "--datanodes", "5"));
    context.overrides().forEach((key, value) -> words.addAll(List.of("-D", key + "=" + value)));
    say("Ready in " + Units.time(ebb(words.toArray(String[]::new))) + ".");
  }

  private Duration store() throws IOException, InterruptedException {
    step("Store " + source.root() + ": " + contents());
    List<SourceTree.Skipped> skipped = source.skipped();
    if (skipped.isEmpty()) {
      return ebb("dfs", "-put", source.root().toString(), STORED);
    }
    skipped.stream()
        .limit(MOST_LISTED)
        .forEach(each -> say("Skipping " + each.path() + ": " + each.reason() + "."));
    if (skipped.size() > MOST_LISTED) {
      say("Skipping " + (skipped.size() - MOST_LISTED) + " more.");
    }
    sandbox.link(source, LINKS);
    say("./" + LINKS + " holds links to all the rest.");
    return ebb("dfs", "-put", LINKS, STORED);
  }

  private DrainStatus drainFullestNode(EbbAdmin admin) throws IOException, InterruptedException {
    String node =
        admin.report().getDatanodesList().stream()
            .max(
                Comparator.comparingLong((DatanodeReport each) -> each.getCapacity().getUsedBytes())
                    .thenComparingLong(DatanodeReport::getBlocks))
            .orElseThrow()
            .getAddress()
            .getName();
    step("Drain " + node + ", the fullest datanode");
    shell("echo " + node + " >> .ebb/conf/dfs.exclude");
    ebb("dfsadmin", "-refreshNodes");
    ebb("drain", "wait", node);
    return admin.drains(List.of(node)).getDrains(0);
  }

  private void destroy(String node) throws IOException, InterruptedException {
    step("Kill " + node + " and wipe its disk");
    Member member = sandbox.cluster().members(List.of(node)).get(0);
    shell("kill -9 " + member.process().orElseThrow().pid());
    shell("rm -rf .ebb/" + node);
  }

  private Duration readBack() throws IOException, InterruptedException {
    step("Read everything back, and compare it with " + source.root());
    Duration read = ebb("dfs", "-get", STORED, COPY);
    List<String> differences = source.differencesFrom(sandbox.dir().resolve(COPY));
    sandbox.checkOpen();
    if (!differences.isEmpty()) {
      differences.stream().limit(MOST_LISTED).forEach(console::note);
      throw new EbbException(
          CHECKSUM_MISMATCH,
          "The copy has %s from %s; unless that tree changed meanwhile, please report this.",
          Units.count(differences.size(), "difference"),
          source.root());
    }
    say("Identical, byte for byte: " + contents() + ".");
    return read;
  }

  private void summarize(Duration stored, DrainStatus drain, Duration read) throws IOException {
    Duration drained = Duration.ofMillis(drain.getFinishedMillis() - drain.getStartedMillis());
    step("Measured");
    say("Stored     " + rate(source.bytes(), stored) + ", with the command's start-up");
    say(
        "Drained    %s, %s, by the namenode's clock"
            .formatted(
                rate(drain.getBytesTotal(), drained),
                Units.count(drain.getBlocksTotal(), "block")));
    say("Read back  " + rate(source.bytes(), read) + ", with the command's start-up");
    if (context.json()) {
      console.printJson(
          json -> {
            json.writeNumberField("files", source.files());
            json.writeNumberField("directories", source.directories());
            json.writeNumberField("bytes", source.bytes());
            json.writeNumberField("skipped", source.skipped().size());
            json.writeNumberField("storeMillis", stored.toMillis());
            json.writeStringField("drainedNode", drain.getNode());
            json.writeNumberField("drainedBlocks", drain.getBlocksTotal());
            json.writeNumberField("drainedBytes", drain.getBytesTotal());
            json.writeNumberField("drainMillis", drained.toMillis());
            json.writeNumberField("readMillis", read.toMillis());
          });
    }
  }

  private String contents() {
    return "%s in %s, %s"
        .formatted(
            Units.count(source.files(), "file"),
            Units.count(source.directories(), "folder"),
            Units.size(source.bytes()));
  }

  private static String rate(long bytes, Duration time) {
    long perSecond = (long) (bytes * 1000.0 / Math.max(1, time.toMillis()));
    return "%s in %s (%s/s)".formatted(Units.size(bytes), Units.time(time), Units.size(perSecond));
  }

  /** Returns how long it took. */
  private Duration ebb(String... arguments) throws IOException, InterruptedException {
    String launcher = context.invocation().home().resolve("bin/ebb").toString();
    return execute(
        Stream.concat(Stream.of(launcher), Stream.of(arguments)).toList(),
        Stream.of(arguments).map(Demo::quote).collect(joining(" ", "ebb ", "")));
  }

  /** Only for lines that hold none of the user's text. */
  private void shell(String line) throws IOException, InterruptedException {
    execute(List.of("sh", "-c", line), line);
  }

  private Duration execute(List<String> words, String shown)
      throws IOException, InterruptedException {
    say("$ " + shown);
    Stopwatch time = Stopwatch.createStarted();
    sandbox.run(words, shown);
    return time.elapsed();
  }

  private static String quote(String word) {
    return word.matches("[\\w./:=,+@%-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
  }

  private void step(String title) {
    say("");
    say("# " + title);
  }

  private void say(String line) {
    if (context.json()) {
      console.note(line);
    } else {
      console.print(line);
      console.flush();
    }
  }
}
