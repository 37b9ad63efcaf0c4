package io.ebbfs.testcluster.bench.driver;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.List;

/**
 * How the harness talks to a JVM that it has started: a line of words in, a line of numbers out.
 */
public final class Orders {
  public static final String SEPARATOR = "\t";

  /** Tells an answer from whatever else the JVM prints. */
  public static final String ANSWER = "=";

  /** Carries an order out. */
  public interface Follower {
    List<Double> follow(String order, List<String> arguments)
        throws IOException, InterruptedException;
  }

  private Orders() {}

  /** Answers once to say that it is ready. Ends the JVM when the input ends or an order fails. */
  public static void serve(Follower follower) throws IOException, InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          failure.printStackTrace(System.err);
          Runtime.getRuntime().halt(1);
        });
    BufferedReader in = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    System.out.println(ANSWER);
    for (String line = in.readLine(); line != null; line = in.readLine()) {
      List<String> words = List.of(line.split(SEPARATOR, -1));
      List<Double> answer = follower.follow(words.get(0), words.subList(1, words.size()));
      System.out.println(ANSWER + answer.stream().map(String::valueOf).collect(joining(SEPARATOR)));
    }
    Runtime.getRuntime().halt(0);
  }
}
