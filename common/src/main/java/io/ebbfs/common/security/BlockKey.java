package io.ebbfs.common.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.protobuf.ByteString;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.jwk.gen.OctetSequenceKeyGenerator;
import io.ebbfs.proto.BlockGrant;
import io.ebbfs.proto.BlockKeySet;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.Base64;
import java.util.Optional;
import java.util.UUID;

/**
 * One key for block tokens. Every read, write and copy makes or checks one, so they share a header
 * and need only an HMAC, without the work of a JOSE library.
 */
final class BlockKey {
  private static final int BITS = 256;
  private static final Base64.Encoder BASE64 = Base64.getUrlEncoder().withoutPadding();

  final String headerText;
  final long signsUntilMillis;
  private final HashFunction hs256;

  BlockKey(BlockKeySet.Key key) {
    this.headerText = key.getHeader();
    this.signsUntilMillis = key.getSignsUntilMillis();
    this.hs256 = Hashing.hmacSha256(key.getSecret().toByteArray());
  }

  static BlockKeySet.Key generate(long signsUntilMillis) {
    String id = UUID.randomUUID().toString();
    JWSHeader header = new JWSHeader.Builder(JWSAlgorithm.HS256).keyID(id).build();
    try {
      return BlockKeySet.Key.newBuilder()
          .setHeader(header.toBase64URL().toString())
          .setSecret(
              ByteString.copyFrom(new OctetSequenceKeyGenerator(BITS).generate().toByteArray()))
          .setSignsUntilMillis(signsUntilMillis)
          .build();
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  String sign(BlockGrant grant) {
    return withSignature(headerText + "." + BASE64.encodeToString(grant.toByteArray()));
  }

  private String withSignature(String signed) {
    return signed + "." + BASE64.encodeToString(hs256.hashString(signed, UTF_8).asBytes());
  }

  /** For a token of three parts that has this key's header. Empty unless this key signed it. */
  Optional<BlockGrant> verify(String token) {
    String signed = token.substring(0, token.lastIndexOf('.'));
    if (!MessageDigest.isEqual(withSignature(signed).getBytes(UTF_8), token.getBytes(UTF_8))) {
      return Optional.empty();
    }
    try {
      byte[] payload = Base64.getUrlDecoder().decode(signed.substring(headerText.length() + 1));
      return Optional.of(BlockGrant.parseFrom(payload));
    } catch (IOException | IllegalArgumentException e) {
      return Optional.empty();
    }
  }
}
