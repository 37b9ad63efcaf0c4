package io.ebbfs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.cli.shell.Invocation;
import java.io.ByteArrayOutputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine;
import picocli.CommandLine.Help.Ansi;

class EbbTest {
  @TempDir Path dir;

  @ParameterizedTest
  @ValueSource(
      strings = {
        "demo",
        "cluster",
        "cluster start",
        "cluster status",
        "cluster add-datanode",
        "cluster stop",
        "cluster restart",
        "dfs",
        "namenode",
        "datanode",
        "dfsadmin",
        "dfsadmin -refreshNodes",
        "dfsadmin -report",
        "dfsadmin -safemode",
        "dfsadmin -listOpenFiles",
        "dfsadmin -metasave",
        "dfsadmin -triggerBlockReport",
        "debug recoverLease",
        "dfs -appendToFile",
        "dfs -truncate",
        "dfsadmin -printTopology",
        "dfsadmin -reconfig",
        "drain",
        "drain status",
        "drain wait",
        "drain plan",
        "drain start",
        "drain pause",
        "drain resume",
        "drain cancel",
        "drain limit",
        "drain explain",
        "node",
        "node ok-to-stop",
        "node safe-to-remove",
        "node maintenance",
        "node remove",
        "pool",
        "pool list",
        "pool activate",
        "pool weight",
        "policy",
        "policy set",
        "policy get",
        "policy unset",
        "balancer",
        "events",
        "console",
        "fsck"
      })
  void helpHasExamples(String command) {
    Outcome help = Outcome.of(dir, (command + " --help").split(" "));

    assertThat(help.exitCode()).isZero();
    assertThat(help.out()).contains("ebb " + command, "Examples:");
  }

  @ParameterizedTest
  @ValueSource(strings = {"dfs", "dfsadmin", "fsck"})
  void helpIsAlsoSpeltAsInHdfs(String command) {
    Outcome help = Outcome.of(dir, command, "-help");

    assertThat(help.exitCode()).isZero();
    assertThat(help.out()).contains("ebb " + command, "Examples:");
  }

  @ParameterizedTest
  @CsvSource({
    "help, --help",
    "-h, --help",
    "help drain start, drain start --help",
    "drain help, drain --help",
    "drain start -h, drain start --help",
    "drain start dn1 -h, drain start --help",
    "-version, --version"
  })
  void otherUsualSpellingsDoTheSame(String usual, String own) {
    Outcome outcome = Outcome.of(dir, usual.split(" "));

    assertThat(outcome.exitCode()).isZero();
    assertThat(outcome).isEqualTo(Outcome.of(dir, own.split(" ")));
  }

  @Test
  void noExampleIsWrappedSoThatItCannotBePasted() {
    OutputStream none = OutputStream.nullOutputStream();
    assertExamplesFit(
        Ebb.everyCommand(
            new Invocation(InputStream.nullInputStream(), none, none, Map.of(), dir, dir, false)));
  }

  private static void assertExamplesFit(CommandLine command) {
    assertThat(command.getUsageMessage(Ansi.OFF).lines())
        .containsAll(
            Stream.of(command.getCommandSpec().usageMessage().footer())
                .filter(line -> line.startsWith(" "))
                .map(line -> line.replace("%%", "%"))
                .toList());
    command.getSubcommands().values().forEach(EbbTest::assertExamplesFit);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "clustre | the nearest is 'cluster'",
        "dfsadmin -refreshnodes | the nearest is '-refreshNodes'",
        "cluster start --datanode 3 | the nearest is '--datanodes'",
        "cluster strat | the nearest is 'start'",
        "dfs ls / | the nearest is '-ls'",
        "dfsadmin --report | the nearest is '-report'",
        "node list | 'list' (there are ok-to-stop, safe-to-remove, maintenance, remove);",
        "drain stop dn1 | 'stop' (there are plan, start,",
        "upgrade | There is no command 'upgrade';",
        "decommission dn1 | (try 'ebb drain start')",
        "dfs -copyFromLocal a /a | (try 'ebb dfs -put')",
        "dfs -ls -l | There is no option '-l';",
        "ls / | (try 'ebb dfs -ls')",
        "start | (try 'ebb cluster start' or 'ebb drain start')",
        "dfs -du --depth -h | There is no option '--depth';",
        "dfs -setrep help | PATH",
        "cert issue h --role zkfc | namenode (with its ZKFC), journalnode",
        "cluster start --datanodes 0 | from 1 to 100",
        "cluster start --racks many | 'many' is not a whole number",
        "cluster restart | NAME",
        "dfsadmin -safemode on | enter, leave, get, wait or forceExit",
        "dfsadmin -reconfig datanode 127.0.0.1:1 start | when it restarts",
        "drain wait dn1 --timeout soon | expected a time",
        "drain start | TARGET",
        "drain start dn1 --mode gently | evacuate or readonly",
        "drain start dn1 --mode readonly --limit 1m | moves nothing",
        "drain start dn1 --mode readonly --verify | moves nothing",
        "drain start dn1 --mode readonly --wait | moves nothing",
        "drain start dn1 --timeout 1m | needs --wait",
        "drain status --history --watch | no --watch",
        "drain limit 0 | ebb drain pause",
        "drain limit dn1 | bytes a second, or off",
        "node maintenance dn1 | --for",
        "node maintenance dn1 --for 0s | cannot be 0",
        "pool weight old -1 | 0 or more",
        "policy set /a --pools a=1,a=2 | twice",
        "policy set /a --pools a=1 --pools a=2 | twice",
        "policy set /a --pools a=0.5 | whole numbers",
        "policy set /a --pools , | no pool",
        "balancer -threshold NaN | from 0.1 to 100",
        "balancer -status -stop | only one",
        "cluster start --pools a=1 --datanodes 1 | leave out --datanodes",
        "cluster start --pools a | old=3,new=3",
        "cluster start --pools a=60,b=60 | from 1 to 100",
        "cluster start --pools a/b=1 | expected letters",
        "cluster add-datanode --pending | needs --pool",
        "fsck / /other | '/other' is not expected",
        "fsck / -D novalue | Value for option '-D' (KEY=VALUE)"
      })
  void wrongUsageIsOneLineAndExitsWithTwo(String line, String words) {
    Outcome outcome = Outcome.of(dir, line.split(" "));

    assertThat(outcome.exitCode()).isEqualTo(2);
    assertThat(outcome.err()).hasLineCount(1).contains(words, "--help");
    assertThat(dir).isEmptyDirectory();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "dfs.replication=three | dfs.replication cannot be 'three'",
        "dfs.namenode.rpc-address=127.0.0.1:0 | cannot have port 0",
        "dfs.datanode.data.dir=disk | for each datanode"
      })
  void aBadSettingIsRefusedBeforeAClusterIsCreated(String setting, String words) {
    Outcome outcome = Outcome.of(dir, "cluster", "-D", setting, "start", "-D", "dfs.blocksize=1m");

    assertThat(outcome.exitCode()).isEqualTo(1);
    assertThat(outcome.err()).hasLineCount(1).contains(words);
    assertThat(dir).isEmptyDirectory();
  }

  @Test
  void aClusterIsNotCreatedOverOtherSettings() throws IOException {
    writeConf("conf", "mine");

    Outcome outcome = Outcome.of(dir, "cluster", "start", "--dir", ".");

    assertThat(outcome.err()).contains("is not a local cluster's");
    assertThat(dir.toFile().list()).containsExactly("conf");
    assertThat(dir.resolve("conf/ebb.properties")).hasContent("dfs.replication=mine");
  }

  @Test
  void theConfDirectoryIsTheOptionThenTheVariableThenTheLocalClusterThenEbbsOwn()
      throws IOException {
    // Each file has a bad value, so that the error tells which was read.
    writeConf("conf", "home");
    assertThat(Outcome.of(dir, "fsck").err()).contains("'home'");
    writeConf(".ebb/conf", "local");
    assertThat(Outcome.of(dir, "fsck").err()).contains("'local'");
    writeConf("a", "variable");
    writeConf("b", "option");
    Map<String, String> environment = Map.of("EBB_CONF_DIR", "a");
    InputStream none = InputStream.nullInputStream();
    assertThat(Outcome.of(dir, environment, none, "fsck").err()).contains("'variable'");
    assertThat(Outcome.of(dir, environment, none, "fsck", "--conf", "b").err())
        .contains("'option'");
  }

  @ParameterizedTest
  @ValueSource(strings = {".ebb", ".ebb/conf/ebb.properties"})
  void aNearMissOfTheConfDirectoryNamesIt(String given) throws IOException {
    writeConf(".ebb/conf", "3");

    Outcome outcome = Outcome.of(dir, "fsck", "--conf", given);

    assertThat(outcome.exitCode()).isEqualTo(1);
    assertThat(outcome.err()).contains("not a conf directory; name " + dir.resolve(".ebb/conf"));
  }

  @Test
  void withNoClusterAndNoTokenTheErrorSaysHowToStartOne() throws IOException {
    writeConf("conf", "3");

    assertThat(Outcome.of(dir, "token", "show").err())
        .contains("no local cluster in " + dir.resolve(".ebb"), "ebb cluster start", "no token");
    assertThat(Outcome.of(dir, "token", "show", "--conf", "conf").err())
        .contains("no token")
        .doesNotContain("local cluster");
  }

  @ParameterizedTest
  @ValueSource(strings = {"mirror-worker", "mirror_worker", "mirror"})
  void aMirrorWorkersBundleIsIssuedByAnyOfItsNames(String role) throws IOException {
    writeConf("conf", "3");
    assertThat(Outcome.of(dir, "keys", "init").exitCode()).isZero();

    Outcome outcome = Outcome.of(dir, "cert", "issue", "host", "--role", role);

    assertThat(outcome.exitCode()).isZero();
    assertThat(dir.resolve("host/secrets").toFile().list())
        .containsExactlyInAnyOrder("host.pem", "host.key", "mirror-worker.token");
  }

  @Test
  void anArgumentIsNeverReadAsAFileOfArguments() throws IOException {
    Files.writeString(dir.resolve("words"), "--help");

    Outcome outcome = Outcome.of(dir, "fsck", "@" + dir.resolve("words"));

    assertThat(outcome.err()).contains("is not a valid path");
  }

  @Test
  void aClosedPipeEndsQuietly() throws IOException {
    Pipe pipe = Pipe.open();
    pipe.source().close();
    try (OutputStream stdout = Channels.newOutputStream(pipe.sink())) {
      assertThat(errorsOfHelpTo(stdout)).isEmpty();
    }
  }

  @Test
  void aFullDiskUnderStandardOutputIsAnError() throws IOException {
    try (OutputStream stdout = new FileOutputStream("/dev/full")) {
      assertThat(errorsOfHelpTo(stdout)).contains("Cannot write to standard output");
    }
  }

  private String errorsOfHelpTo(OutputStream stdout) {
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    Invocation invocation =
        new Invocation(InputStream.nullInputStream(), stdout, err, Map.of(), dir, dir, false);
    assertThat(Ebb.run(invocation, "--help")).isEqualTo(1);
    return err.toString(UTF_8);
  }

  private void writeConf(String conf, String replication) throws IOException {
    Files.createDirectories(dir.resolve(conf));
    Files.writeString(dir.resolve(conf + "/ebb.properties"), "dfs.replication=" + replication);
  }
}
