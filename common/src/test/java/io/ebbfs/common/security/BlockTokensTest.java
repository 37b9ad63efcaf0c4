package io.ebbfs.common.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ticker;
import com.nimbusds.jose.JWSObject;
import com.nimbusds.jose.crypto.MACVerifier;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.proto.BlockGrant;
import io.ebbfs.proto.BlockGrant.Mode;
import io.ebbfs.proto.BlockKeySet;
import io.ebbfs.proto.ErrorCode;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;

class BlockTokensTest {
  private static final Duration LIFETIME = Duration.ofMinutes(10);

  private static final class Clock extends Ticker {
    long nanos;

    Clock(long nanos) {
      this.nanos = nanos;
    }

    @Override
    public long read() {
      return nanos;
    }
  }

  // The two hosts' clocks have nothing in common, and one wraps around.
  private final Clock namenodeClock = new Clock(Long.MAX_VALUE - 1000);
  private final Clock datanodeClock = new Clock(-77_000_000_000_000L);
  private final RollingBlockKeys keys = new RollingBlockKeys(Config.defaults(), namenodeClock);
  private final BlockVerifier datanode = new BlockVerifier(datanodeClock);

  @Test
  void aTokenIsAnOrdinaryJws() throws Exception {
    JWSObject parsed = JWSObject.parse(token());
    assertThat(parsed.verify(new MACVerifier(keys.current().getKeys(0).getSecret().toByteArray())))
        .isTrue();
    assertThat(BlockGrant.parseFrom(parsed.getPayload().toBytes()).getBlockId()).isEqualTo(7);
  }

  @Test
  void everyTokenLivesOneLifetimeWhereverTheKeysRoll() throws Exception {
    for (int step = 0; step < 20; step++) {
      pass(Duration.ofSeconds(97));
      datanode.learn(keys.current());
      String token = token();
      pass(LIFETIME.minusMillis(1));
      datanode.learn(keys.current());
      datanode.verify(token).require(Mode.READ, 7);
      BlockVerifier restarted = new BlockVerifier(datanodeClock);
      restarted.learn(keys.current());
      restarted.verify(token);
      pass(Duration.ofMillis(1));
      assertRefused(token, ErrorCode.STALE_TOKEN);
      assertThat(keys.current().getKeysCount()).isEqualTo(3);
    }
  }

  @Test
  void theNextKeyIsKnownBeforeItSignsAndALeakedOneGoesOutOfUse() throws Exception {
    BlockKeySet first = keys.current();
    datanode.learn(first);
    pass(LIFETIME);
    assertThat(token()).startsWith(first.getKeys(1).getHeader());
    datanode.verify(token());
    String forever =
        new BlockKey(first.getKeys(0))
            .sign(BlockGrants.read(7, 0).setExpiresMillis(Long.MAX_VALUE).build());
    datanode.verify(forever);
    pass(LIFETIME);
    assertRefused(forever, ErrorCode.STALE_TOKEN);
  }

  @Test
  void aNamenodesTokensOutliveItAndItsSuccessorsWorkBesideThem() throws Exception {
    pass(Duration.ofDays(3));
    BlockSigner onDatanode = datanode.learn(keys.current());
    String old = token();
    RollingBlockKeys successor = new RollingBlockKeys(Config.defaults(), namenodeClock);
    String fresh = successor.signer().sign(BlockGrants.read(7, 0));
    assertRefused(fresh, ErrorCode.STALE_TOKEN);
    datanode.learn(successor.current());
    pass(LIFETIME.minusSeconds(1));
    datanode.verify(old);
    datanode.verify(fresh);
    datanode.verify(onDatanode.sign(BlockGrants.copy(7, 1, "b"))).requireCopy(7, 1, "b");
  }

  @Test
  void noAlteredOrCutTokenIsBelievedOrQuoted() {
    datanode.learn(keys.current());
    String token = token();
    Random random = new Random(1);
    for (int at = 0; at < token.length(); at++) {
      char other = (char) (' ' + (token.charAt(at) - ' ' + 1 + random.nextInt(94)) % 95);
      for (String bad :
          new String[] {
            token + other,
            token.substring(0, at),
            token.substring(0, at) + other + token.substring(at + 1)
          }) {
        assertThatThrownBy(() -> datanode.verify(bad))
            .isInstanceOf(EbbException.class)
            .hasMessageNotContaining(token.substring(0, 10));
      }
    }
  }

  private String token() {
    return keys.signer().sign(BlockGrants.read(7, 0));
  }

  private void pass(Duration time) {
    namenodeClock.nanos += time.toNanos();
    datanodeClock.nanos += time.toNanos();
  }

  private void assertRefused(String token, ErrorCode code) {
    assertThatThrownBy(() -> datanode.verify(token))
        .isInstanceOfSatisfying(EbbException.class, e -> assertThat(e.code()).isEqualTo(code));
  }
}
