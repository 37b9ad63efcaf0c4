package io.ebbfs.testcluster;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.base.Splitter;
import io.ebbfs.cli.rest.RestApi;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Tls;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Calls one namenode's REST API with one token, and holds every answer to the description. */
record Rest(HttpClient http, String site, String token) {
  record Answer(int status, JsonNode body) {
    /** The code and the message. */
    String error() {
      return status
          + " "
          + body.at("/error/code").asText()
          + " "
          + body.at("/error/message").asText();
    }
  }

  /** With the conf directory's own token. */
  static Rest at(String site, Config config) throws EbbException {
    HttpClient.Builder http = HttpClient.newBuilder().proxy(HttpClient.Builder.NO_PROXY);
    if (site.startsWith("https:")) {
      SslContext tls = Tls.build(Tls.forClient(config).sslProvider(SslProvider.JDK));
      http.sslContext(((JdkSslContext) tls).context());
    }
    return new Rest(http.build(), site, Credential.ofUser(config).token());
  }

  /** An empty one is not sent. */
  Rest showing(String other) {
    return new Rest(http, site, other);
  }

  /** The request is "METHOD /path?query", and then perhaps a body in which ' stands for ". */
  CompletableFuture<Answer> begin(String request, String... headers) {
    List<String> parts = Splitter.on(' ').limit(3).splitToList(request);
    HttpRequest.Builder sent =
        HttpRequest.newBuilder(URI.create(site + RestApi.ROOT + parts.get(1)));
    if (parts.size() == 2) {
      sent.method(parts.get(0), HttpRequest.BodyPublishers.noBody());
    } else {
      sent.method(
          parts.get(0), HttpRequest.BodyPublishers.ofString(parts.get(2).replace('\'', '"')));
      sent.header("Content-Type", "application/json; charset=utf-8");
    }
    if (!token.isEmpty()) {
      sent.header("Authorization", "Bearer " + token);
    }
    for (int i = 0; i < headers.length; i += 2) {
      sent.setHeader(headers[i], headers[i + 1]);
    }
    return http.sendAsync(sent.build(), HttpResponse.BodyHandlers.ofString())
        .thenApply(
            response -> {
              JsonNode body = parse(response.body());
              OpenApi.checkAnswer(parts.get(0) + " " + parts.get(1), response.statusCode(), body);
              return new Answer(response.statusCode(), body);
            });
  }

  Answer attempt(String request, String... headers) {
    return begin(request, headers).join();
  }

  /** Returns the answer to a request that must succeed. */
  JsonNode call(String request) {
    Answer answer = attempt(request);
    assertThat(answer.status()).as("%s: %s", request, answer.body()).isEqualTo(200);
    return answer.body();
  }

  /** One that is outside the API, without the token. */
  HttpResponse<String> page(String path) {
    return http.sendAsync(
            HttpRequest.newBuilder(URI.create(site + path)).build(),
            HttpResponse.BodyHandlers.ofString())
        .join();
  }

  static JsonNode parse(String json) {
    try {
      return new ObjectMapper().readTree(json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
