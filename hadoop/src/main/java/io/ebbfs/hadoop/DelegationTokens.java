package io.ebbfs.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Tls;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.UserGroupInformation;
import org.apache.hadoop.security.token.Token;

/** Hadoop's tokens for Ebb: the user's own token as the password, and how to reach its cluster. */
final class DelegationTokens {
  private static final Duration LOOK_AGAIN_AFTER = Duration.ofSeconds(1);

  private DelegationTokens() {}

  static Token<EbbTokenIdentifier> issue(Cluster cluster) throws IOException {
    Config config = cluster.config();
    String token = cluster.credential().token();
    boolean hasAuthorities =
        !config.authorities().isEmpty() || Files.exists(config.get(Settings.TLS_AUTHORITIES));
    EbbTokenIdentifier identifier =
        new EbbTokenIdentifier(
            Claims.of(token).principal(),
            cluster.isDefault(),
            cluster.clientSettings(),
            hasAuthorities ? Tls.authorities(config) : List.of());
    return new Token<>(
        identifier.getBytes(),
        token.getBytes(UTF_8),
        identifier.getKind(),
        new Text(cluster.name()));
  }

  static List<Cluster> clustersOf(UserGroupInformation user) throws IOException {
    List<Cluster> clusters = new ArrayList<>();
    for (Token<?> token : tokensOf(user)) {
      EbbTokenIdentifier identifier = EbbTokenIdentifier.of(token);
      // A long job is given newer tokens while it runs.
      Supplier<Token<?>> newest =
          Suppliers.memoizeWithExpiration(() -> successor(user, token), LOOK_AGAIN_AFTER);
      clusters.add(
          new Cluster(
              identifier.config(),
              () -> new String(newest.get().getPassword(), UTF_8),
              identifier.isDefault(),
              token));
    }
    return clusters;
  }

  private static Token<?> successor(UserGroupInformation user, Token<?> first) {
    for (Token<?> token : tokensOf(user)) {
      if (token.getService().equals(first.getService())) {
        return token;
      }
    }
    return first;
  }

  private static List<Token<?>> tokensOf(UserGroupInformation user) {
    List<Token<?>> tokens = new ArrayList<>(user.getCredentials().getAllTokens());
    tokens.removeIf(token -> !token.getKind().equals(EbbTokenIdentifier.KIND));
    return tokens;
  }
}
