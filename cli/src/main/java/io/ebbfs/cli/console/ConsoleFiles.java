package io.ebbfs.cli.console;

import static java.util.Objects.requireNonNull;

import io.ebbfs.cli.http.Answers;
import io.vertx.core.http.HttpMethod;
import io.vertx.ext.web.Route;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Serves the console's files, which hold no data, straight from the jar. */
public final class ConsoleFiles {
  static final String HOME = "/console/";

  private static final String DIRECTORY =
      requireNonNull(ConsoleFiles.class.getResource("index.html"))
          .toString()
          .replaceFirst("index\\.html$", "");

  private static final String POLICY =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self';"
          + " base-uri 'none'; form-action 'none'; frame-ancestors 'none';"
          + " require-trusted-types-for 'script'";

  /** Nothing else is served: the classes of this package lie beside the files. */
  private static final Map<String, String> TYPES =
      Map.of(
          "html", "text/html; charset=utf-8",
          "js", "text/javascript; charset=utf-8",
          "css", "text/css; charset=utf-8",
          "svg", "image/svg+xml");

  private final Map<String, byte[]> read = new HashMap<>();

  public void mount(Router router) {
    String file = "(?<name>[\\w/-]+)\\.(?<extension>" + String.join("|", TYPES.keySet()) + ")";
    page(router, "/(?:console)?").handler(exchange -> exchange.redirect(HOME));
    page(router, HOME).handler(exchange -> send(exchange, "index", "html"));
    page(router, HOME + file)
        .handler(
            exchange ->
                send(exchange, exchange.pathParam("name"), exchange.pathParam("extension")));
  }

  private static Route page(Router router, String pattern) {
    return router.routeWithRegex(pattern).method(HttpMethod.GET).method(HttpMethod.HEAD);
  }

  private void send(RoutingContext exchange, String name, String extension) {
    byte[] file = read.computeIfAbsent(name + "." + extension, ConsoleFiles::read);
    if (file == null) {
      exchange.fail(404);
      return;
    }
    exchange
        .response()
        .putHeader("content-security-policy", POLICY)
        .putHeader("referrer-policy", "no-referrer");
    Answers.send(exchange, requireNonNull(TYPES.get(extension)), file);
  }

  /** Not through the class loader, which would remember every name that a stranger makes up. */
  private static byte @Nullable [] read(String name) {
    try (InputStream file = URI.create(DIRECTORY + name).toURL().openStream()) {
      return file.readAllBytes();
    } catch (FileNotFoundException e) {
      return null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
