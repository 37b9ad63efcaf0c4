package io.ebbfs.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Suppliers;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Principal;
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
              identifier.config(), () -> secretOf(newest.get()), identifier.isDefault(), token));
    }
    return clusters;
  }

  /** Never another user's, as a connection may be shared by all who held the first token. */
  private static Token<?> successor(UserGroupInformation user, Token<?> first) {
    for (Token<?> token : tokensOf(user)) {
      if (token.getService().equals(first.getService()) && haveOneBearer(token, first)) {
        return token;
      }
    }
    return first;
  }

  private static boolean haveOneBearer(Token<?> token, Token<?> other) {
    try {
      Principal one = Claims.of(secretOf(token)).principal();
      Principal two = Claims.of(secretOf(other)).principal();
      return one.user().equals(two.user()) && one.role() == two.role();
    } catch (EbbException damaged) {
      return false;
    }
  }

  private static String secretOf(Token<?> token) {
    return new String(token.getPassword(), UTF_8);
  }

  private static List<Token<?>> tokensOf(UserGroupInformation user) {
    List<Token<?>> tokens = new ArrayList<>(user.getCredentials().getAllTokens());
    tokens.removeIf(token -> !token.getKind().equals(EbbTokenIdentifier.KIND));
    return tokens;
  }
}
