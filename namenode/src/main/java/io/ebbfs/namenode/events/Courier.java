package io.ebbfs.namenode.events;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import com.google.common.net.HttpHeaders;
import io.ebbfs.common.config.WebhookUrl;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Base64;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Posts to one URL, one document at a time. It follows no redirect and reads no answer's body. */
final class Courier {
  /** Lets a receiver that already has a document say so, or it would get it again. */
  private static final Duration GRACE = Duration.ofSeconds(1);

  /** The end of one try. Its status is 0 if no answer came. */
  record Receipt(int status, String words) {
    boolean isAcknowledged() {
      return status / 100 == 2;
    }

    /** The receiver objects to the document, not to the moment. */
    boolean isRejected() {
      return status / 100 == 4 && status != 408 && status != 429;
    }
  }

  private final WebhookUrl url;
  private final Duration timeout;
  private final Supplier<HttpClient> http =
      Suppliers.memoize(() -> HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build());
  private CompletableFuture<?> underWay = CompletableFuture.allOf();
  private boolean dismissed;

  Courier(WebhookUrl url, Duration timeout) {
    this.url = url;
    this.timeout = timeout;
  }

  Receipt post(String json) throws IOException {
    try {
      HttpResponse<InputStream> answer = send(json).join();
      answer.body().close();
      return new Receipt(answer.statusCode(), "HTTP " + answer.statusCode());
    } catch (CompletionException | CancellationException e) {
      // The message may quote the URL, or an answer that does.
      Throwable cause = e.getCause() == null ? e : e.getCause();
      return new Receipt(0, cause.getClass().getSimpleName());
    }
  }

  private synchronized CompletableFuture<HttpResponse<InputStream>> send(String json) {
    if (dismissed) {
      throw new CancellationException();
    }
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url.uri())
            .timeout(timeout)
            .header(HttpHeaders.CONTENT_TYPE, "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(json));
    String user = url.uri().getUserInfo();
    if (user != null) {
      String pair = user.contains(":") ? user : user + ":";
      request.header(
          HttpHeaders.AUTHORIZATION,
          "Basic " + Base64.getEncoder().encodeToString(pair.getBytes(UTF_8)));
    }
    CompletableFuture<HttpResponse<InputStream>> answer =
        http.get().sendAsync(request.build(), HttpResponse.BodyHandlers.ofInputStream());
    underWay = answer;
    return answer;
  }

  /** Has the try that is under way end soon, and starts no other. Any thread may call. */
  synchronized void dismiss() {
    dismissed = true;
    CompletableFuture<?> last = underWay;
    CompletableFuture.delayedExecutor(GRACE.toMillis(), TimeUnit.MILLISECONDS, Runnable::run)
        .execute(() -> last.cancel(true));
  }
}
