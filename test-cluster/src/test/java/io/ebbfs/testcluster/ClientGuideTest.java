package io.ebbfs.testcluster;

import static io.ebbfs.testcluster.Workbench.CHECKOUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.ebbfs.common.security.Credential;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Holds docs/client.md to its word. */
class ClientGuideTest {
  private static final String CLASS_PATH = System.getProperty("java.class.path");

  @TempDir Path dir;

  @Test
  void theExamplePrintsWhatThePageShowsAndNoLogLevelShowsItsToken() throws Exception {
    Path source = Files.writeString(dir.resolve("Example.java"), codeBlock("java"));
    String[] javac = {"-proc:none", "-cp", CLASS_PATH, "-d", dir.toString(), source.toString()};
    assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, javac)).isZero();

    List<String> shown = codeBlock("console").lines().filter(l -> !l.startsWith("$ ")).toList();
    try (MiniCluster cluster = MiniCluster.start(dir.resolve("cluster"), 3)) {
      assertThat(runExample(cluster.confDir())).isNotEmpty().isEqualTo(shown);
      assertThat(Files.readString(dir.resolve("log")))
          .contains("io.netty")
          .doesNotContain("Bearer", Files.readString(cluster.confDir().resolve("token")).strip());
    }
  }

  /** In a JVM of its own, which shows that a closed client lets a program end. */
  private List<String> runExample(Path confDir) throws Exception {
    String logEverything =
        """
        <configuration>
          <appender name="file" class="ch.qos.logback.core.FileAppender">
            <file>%s</file>
            <encoder><pattern>%%logger %%message%%n</pattern></encoder>
          </appender>
          <root level="TRACE"><appender-ref ref="file"/></root>
        </configuration>
        """
            .formatted(dir.resolve("log"));
    Path output = dir.resolve("output");
    ProcessBuilder java =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Dlogback.configurationFile="
                    + Files.writeString(dir.resolve("logback.xml"), logEverything),
                "-cp",
                dir + File.pathSeparator + CLASS_PATH,
                "Example",
                confDir.toString())
            .redirectErrorStream(true)
            .redirectOutput(output.toFile());
    java.environment().remove(Credential.TOKEN_FILE_VARIABLE);
    Process example = java.start();
    try {
      assertThat(example.waitFor()).as(Files.readString(output)).isZero();
    } finally {
      example.destroyForcibly();
    }
    return Files.readAllLines(output);
  }

  private static String codeBlock(String language) throws Exception {
    String page = Files.readString(CHECKOUT.resolve("docs/client.md"));
    Matcher block = Pattern.compile("(?ms)^```" + language + "\\R(.*?)^```").matcher(page);
    assertThat(block.find()).as("a block of %s", language).isTrue();
    return block.group(1);
  }
}
