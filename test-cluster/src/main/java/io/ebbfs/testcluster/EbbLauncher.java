package io.ebbfs.testcluster;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Runs a {@code bin/ebb} as a user would, each command in a process of its own. */
public record EbbLauncher(Path script, Path workingDir, Map<String, String> environment) {
  private static final long COMMAND_MINUTES = 10;
  private static final long EXIT_SECONDS = 30;

  /** How a command ended. */
  public record Result(List<String> arguments, int exitCode, String out, String err) {
    public Result orThrow() throws IOException {
      if (exitCode != 0) {
        throw new IOException("ebb " + arguments + " exited with " + exitCode + ":\n" + out + err);
      }
      return this;
    }

    public JsonNode json() throws IOException {
      return new ObjectMapper().readTree(out);
    }
  }

  /** A command that has been started. Closing it ends it. */
  public record Running(List<String> arguments, Process process, Path outFile, Path errFile)
      implements AutoCloseable {
    public String outSoFar() throws IOException {
      return Files.readString(outFile);
    }

    public Result await() throws IOException, InterruptedException {
      if (!process.waitFor(COMMAND_MINUTES, TimeUnit.MINUTES)) {
        throw new IOException("ebb " + arguments + " hangs:\n" + Files.readString(errFile));
      }
      return new Result(arguments, process.exitValue(), outSoFar(), Files.readString(errFile));
    }

    @Override
    public void close() throws IOException {
      // SIGTERM lets it take its own processes along.
      process.destroy();
      process.onExit().completeOnTimeout(process, EXIT_SECONDS, TimeUnit.SECONDS).join();
      process.destroyForcibly();
      Files.delete(outFile);
      Files.delete(errFile);
    }
  }

  /** Runs the Ebb in {@code home}, a checkout or an unpacked distribution. */
  public static EbbLauncher of(Path home, Path workingDir) {
    return new EbbLauncher(
        home.toAbsolutePath().resolve("bin/ebb"),
        workingDir,
        Map.of("JAVA_HOME", System.getProperty("java.home"), "EBB_CONF_DIR", ""));
  }

  public EbbLauncher with(String variable, String value) {
    return new EbbLauncher(
        script,
        workingDir,
        ImmutableMap.<String, String>builder()
            .putAll(environment)
            .put(variable, value)
            .buildKeepingLast());
  }

  /** Runs a command that must succeed. */
  public Result run(String... arguments) throws IOException, InterruptedException {
    return attempt(arguments).orThrow();
  }

  public Result attempt(String... arguments) throws IOException, InterruptedException {
    try (Running command = start(arguments)) {
      return command.await();
    }
  }

  public Running start(String... arguments) throws IOException {
    return start(ProcessBuilder.Redirect.from(new File("/dev/null")), arguments);
  }

  /** Its standard input is the process's output stream. */
  public Running startPiped(String... arguments) throws IOException {
    return start(ProcessBuilder.Redirect.PIPE, arguments);
  }

  private Running start(ProcessBuilder.Redirect input, String... arguments) throws IOException {
    Path out = Files.createTempFile("ebb", ".out");
    Path err = Files.createTempFile("ebb", ".err");
    ProcessBuilder builder =
        new ProcessBuilder(Lists.asList(script.toString(), arguments))
            .directory(workingDir.toFile())
            .redirectInput(input)
            .redirectOutput(out.toFile())
            .redirectError(err.toFile());
    builder.environment().putAll(environment);
    return new Running(List.of(arguments), builder.start(), out, err);
  }
}
