package io.ebbfs.testcluster.bench;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import io.ebbfs.testcluster.bench.driver.Orders;
import java.io.BufferedReader;
import java.io.Closeable;
import java.io.IOException;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A JVM that follows {@link Orders}. */
final class Subordinate implements Closeable {
  private final Process process;
  private final Path log;
  private final Writer orders;
  private final BufferedReader answers;

  /** Returns when it is ready. */
  Subordinate(ProcessBuilder jvm, Path log) throws IOException {
    this.log = log;
    process = jvm.redirectError(log.toFile()).start();
    orders = process.outputWriter(UTF_8);
    answers = process.inputReader(UTF_8);
    awaitAnswer();
  }

  /** Returns when the order has been carried out. */
  List<Double> order(String order, Object... arguments) throws IOException {
    List<Object> words = Lists.asList(order, arguments);
    try {
      orders.write(words.stream().map(String::valueOf).collect(joining(Orders.SEPARATOR)) + "\n");
      orders.flush();
    } catch (IOException e) {
      throw lastWords();
    }
    return awaitAnswer();
  }

  private List<Double> awaitAnswer() throws IOException {
    for (String line = answers.readLine(); line != null; line = answers.readLine()) {
      if (line.startsWith(Orders.ANSWER)) {
        return Splitter.on(Orders.SEPARATOR)
            .omitEmptyStrings()
            .splitToStream(line.substring(Orders.ANSWER.length()))
            .map(Double::valueOf)
            .toList();
      }
    }
    throw lastWords();
  }

  private IOException lastWords() throws IOException {
    return new IOException(log.getFileName() + " ends:\n" + Files.readString(log));
  }

  ProcessHandle process() {
    return process.toHandle();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
