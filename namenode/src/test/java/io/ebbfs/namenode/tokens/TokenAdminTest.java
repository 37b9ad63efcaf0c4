package io.ebbfs.namenode.tokens;

import static org.assertj.core.api.Assertions.assertThat;

import com.codahale.metrics.MetricRegistry;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.security.Keyring;
import io.ebbfs.common.security.Secrets;
import io.ebbfs.common.security.SigningKeys;
import io.ebbfs.namenode.editlog.NamespaceWriter;
import io.ebbfs.namenode.editlog.RowStore;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Snapshot;
import io.ebbfs.proto.Access.Role;
import io.ebbfs.proto.CreateTokenRequest;
import io.ebbfs.proto.RevokeRequest;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TokenAdminTest {
  @TempDir Path dir;
  private volatile Instant now = Instant.now();

  /** A console's session shares its id with the token that it was cut from. */
  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRevocationIsKeptUntilItsTokensHaveExpired(boolean bySession) throws EbbException {
    Config config = Config.of(dir, Map.of());
    Secrets.of(config).createIfMissing();
    try (RowStore store = RowStore.inMemory("test", tx -> {});
        NamespaceWriter writer =
            new NamespaceWriter(store, () -> now, edit -> {}, new MetricRegistry())) {
      TokenAdmin tokens = new TokenAdmin(Keyring.open(config), writer);
      CreateTokenRequest forAWeek =
          CreateTokenRequest.newBuilder()
              .setUser("ann")
              .setRole(Role.USER)
              .setLifetimeMillis(Duration.ofDays(7).toMillis())
              .build();
      String token = tokens.create(forAWeek, "a");
      if (bySession) {
        SigningKeys keys = Secrets.of(config).readKeys();
        token = keys.shorten(keys.shorten(token, now.plusSeconds(120)), now.plusSeconds(60));
      }
      tokens.revoke(RevokeRequest.newBuilder().setToken(token).build(), "a");
      tokens.revoke(RevokeRequest.newBuilder().setTokenId(new UUID(1, 2).toString()).build(), "a");
      Instant start = now;

      List<Integer> rows = new ArrayList<>();
      for (int day : List.of(7, 9, 3650, 3652)) {
        now = start.plus(Duration.ofDays(day));
        tokens.create(forAWeek, "a");
        try (Snapshot view = store.snapshot()) {
          rows.add(view.page(Schema.REVOCATIONS, null, null, 10).size());
        }
      }

      assertThat(rows).containsExactly(2, 1, 1, 0);
    }
  }
}
