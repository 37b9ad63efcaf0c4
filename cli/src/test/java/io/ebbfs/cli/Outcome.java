package io.ebbfs.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.ebbfs.cli.shell.Invocation;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Map;

/** What a command line that ran in this process printed and returned. */
public record Outcome(int exitCode, String out, String err) {
  /** Runs {@code ebb} with {@code dir} as both its working directory and its home. */
  public static Outcome of(Path dir, String... arguments) {
    return of(dir, Map.of(), InputStream.nullInputStream(), arguments);
  }

  public static Outcome of(
      Path dir, Map<String, String> environment, InputStream stdin, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int code = Ebb.run(new Invocation(stdin, out, err, environment, dir, dir, false), arguments);
    return new Outcome(code, out.toString(UTF_8), err.toString(UTF_8));
  }

  public JsonNode json() throws IOException {
    return new ObjectMapper().readTree(out);
  }
}
