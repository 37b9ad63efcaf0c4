package io.ebbfs.cli.http;

import static io.ebbfs.proto.ErrorCode.UNREACHABLE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.ebbfs.client.Identities;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.security.Claims;
import io.ebbfs.common.security.Principal;
import io.ebbfs.proto.Bearer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/**
 * Checks tokens for a daemon that has no keys, by asking the namenodes. While none answers, a token
 * that they last accepted works until it expires, so that monitoring outlasts an outage.
 */
final class RemoteTokens {
  private static final int REMEMBERED = 1000;

  private final Identities namenodes;
  private final Cache<HashCode, CompletableFuture<Principal>> recent;

  /** Apart from the recent verdicts, so that a stranger's tokens cannot push these out. */
  private final Cache<HashCode, Boolean> accepted =
      CacheBuilder.newBuilder().maximumSize(REMEMBERED).build();

  RemoteTokens(Identities namenodes, Duration verdictsLast) {
    this.namenodes = namenodes;
    this.recent =
        CacheBuilder.newBuilder().maximumSize(REMEMBERED).expireAfterWrite(verdictsLast).build();
  }

  CompletableFuture<Principal> check(String token) throws EbbException {
    Principal claimed = Claims.of(token).principal();
    Claims.checkUnexpired(claimed);
    HashCode key = Hashing.sha256().hashString(token, UTF_8);
    return recent
        .asMap()
        .computeIfAbsent(
            key,
            unused -> namenodes.verdictOn(token).thenCompose(said -> judge(key, claimed, said)));
  }

  private CompletableFuture<Principal> judge(
      HashCode key, Principal claimed, Identities.Answer<Bearer> said) {
    if (said.reply().isPresent()) {
      accepted.put(key, true);
    } else if (said.isRefusal()) {
      accepted.invalidate(key);
      return CompletableFuture.failedFuture(said.failure().orElseThrow());
    } else if (accepted.getIfPresent(key) == null) {
      // The caller is still a stranger, so it is not told where the namenodes are.
      return CompletableFuture.failedFuture(
          new EbbException(UNREACHABLE, "No namenode answers to check the token; try again."));
    }
    return CompletableFuture.completedFuture(claimed);
  }
}
