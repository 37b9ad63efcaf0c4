package io.ebbfs.common.security;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.proto.Access.Role;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SigningKeysTest {
  @Test
  void aTokenHasOneSpelling() throws EbbException {
    SigningKeys keys = SigningKeys.generate();
    String token = keys.sign(Principal.of("alice", List.of(), Role.USER, Duration.ofHours(1)));
    String most = token.substring(0, token.length() - 1);
    char last = token.charAt(most.length());
    String withSpareBitSet = most + (char) (last + 1);

    assertThat(keys.verify(token).user()).isEqualTo("alice");
    for (String other :
        List.of(token + "!", token + "=", token + "é", most + " " + last, withSpareBitSet)) {
      assertThatThrownBy(() -> keys.verify(other)).hasMessageContaining("has been altered");
    }
  }
}
