package io.ebbfs.testcluster.chaos;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Credential;
import io.ebbfs.common.security.Tls;
import io.netty.handler.ssl.JdkSslContext;
import io.netty.handler.ssl.SslProvider;
import java.io.IOException;
import java.io.InputStream;
import java.net.Proxy;
import java.net.URI;
import java.util.Map;
import java.util.regex.Pattern;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;

/** Reads what daemons serve over HTTPS. */
final class Pages {
  private static final int TIMEOUT_MILLIS = 5000;

  private final SSLSocketFactory tls;
  private final String token;

  Pages(Config config) throws EbbException {
    this.tls =
        ((JdkSslContext) Tls.build(Tls.forClient(config).sslProvider(SslProvider.JDK)))
            .context()
            .getSocketFactory();
    this.token = Credential.ofUser(config).token();
  }

  boolean isHealthy(Member member) {
    try {
      return !read(member, "/health").isEmpty();
    } catch (IOException notYet) {
      return false;
    }
  }

  /** Those without labels. */
  Map<String, Double> metrics(Member member) throws IOException {
    return Pattern.compile("(?m)^(\\w+) (\\S+)$")
        .matcher(read(member, "/metrics"))
        .results()
        .collect(toMap(line -> line.group(1), line -> Double.valueOf(line.group(2))));
  }

  private String read(Member member, String path) throws IOException {
    HttpsURLConnection page =
        (HttpsURLConnection)
            URI.create("https://" + member.http + path).toURL().openConnection(Proxy.NO_PROXY);
    page.setSSLSocketFactory(tls);
    page.setConnectTimeout(TIMEOUT_MILLIS);
    page.setReadTimeout(TIMEOUT_MILLIS);
    page.setRequestProperty("Authorization", "Bearer " + token);
    try (InputStream body = page.getInputStream()) {
      return new String(body.readAllBytes(), UTF_8);
    } finally {
      page.disconnect();
    }
  }
}
