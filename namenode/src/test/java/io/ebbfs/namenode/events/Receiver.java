package io.ebbfs.namenode.events;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.util.concurrent.Uninterruptibles;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.ToIntFunction;

/** A web server on loopback that notes what is posted to it. */
final class Receiver implements AutoCloseable {
  static final int HANG = -1;
  static final int ENDLESS_BODY = -2;

  record Post(String path, String authorization, JsonNode document) {
    String target() {
      return document.get("target").asText();
    }
  }

  final List<Post> posts = new CopyOnWriteArrayList<>();
  volatile ToIntFunction<Post> status = post -> 204;

  private final ExecutorService threads = Executors.newCachedThreadPool();
  private final CountDownLatch closing = new CountDownLatch(1);
  private final HttpServer server;

  Receiver() throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    server.createContext("/", this::answer);
    server.setExecutor(threads);
    server.start();
  }

  String url(String path) {
    return "http://127.0.0.1:" + server.getAddress().getPort() + path;
  }

  List<String> targets(String path) {
    return posts.stream().filter(post -> post.path().equals(path)).map(Post::target).toList();
  }

  private void answer(HttpExchange exchange) throws IOException {
    Post post =
        new Post(
            exchange.getRequestURI().toString(),
            exchange.getRequestHeaders().getFirst("Authorization"),
            new ObjectMapper().readTree(exchange.getRequestBody()));
    int code = status.applyAsInt(post);
    posts.add(post);
    exchange.getResponseHeaders().add("Location", url("/elsewhere"));
    if (code != HANG) {
      exchange.sendResponseHeaders(
          code == ENDLESS_BODY ? 200 : code, code == ENDLESS_BODY ? 0 : -1);
    }
    if (code == ENDLESS_BODY) {
      exchange.getResponseBody().write('x');
      exchange.getResponseBody().flush();
    }
    if (code < 0) {
      Uninterruptibles.awaitUninterruptibly(closing);
    }
    exchange.close();
  }

  @Override
  public void close() {
    closing.countDown();
    server.stop(0);
    threads.shutdown();
  }
}
