package io.ebbfs.common.security;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.google.protobuf.ByteString;
import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.crypto.MACSigner;
import com.nimbusds.jose.crypto.MACVerifier;
import com.nimbusds.jose.jwk.gen.OctetSequenceKeyGenerator;
import com.nimbusds.jose.util.Base64URL;
import io.ebbfs.proto.BlockGrant;
import io.ebbfs.proto.BlockKeySet;
import java.io.IOException;
import java.text.ParseException;
import java.util.Optional;
import java.util.UUID;

/** One key for block tokens. All its tokens share one header, so none costs any work on JSON. */
final class BlockKey {
  private static final int BITS = 256;

  final String headerText;
  final long signsUntilMillis;
  private final JWSHeader header;
  private final MACSigner signer;
  private final MACVerifier verifier;

  BlockKey(BlockKeySet.Key key) {
    this.headerText = key.getHeader();
    this.signsUntilMillis = key.getSignsUntilMillis();
    try {
      this.header = JWSHeader.parse(new Base64URL(headerText));
      this.signer = new MACSigner(key.getSecret().toByteArray());
      this.verifier = new MACVerifier(key.getSecret().toByteArray());
    } catch (ParseException | JOSEException e) {
      throw new IllegalArgumentException("not a key for block tokens", e);
    }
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
    String signed = headerText + "." + Base64URL.encode(grant.toByteArray());
    try {
      return signed + "." + signer.sign(header, signed.getBytes(US_ASCII));
    } catch (JOSEException e) {
      throw new IllegalStateException(e);
    }
  }

  /** For a token of three parts that has this key's header. Empty unless this key signed it. */
  Optional<BlockGrant> verify(String token) {
    int end = token.lastIndexOf('.');
    Base64URL signature = new Base64URL(token.substring(end + 1));
    Base64URL payload = new Base64URL(token.substring(headerText.length() + 1, end));
    try {
      return Signatures.isCanonical(signature)
              && verifier.verify(header, token.substring(0, end).getBytes(US_ASCII), signature)
          ? Optional.of(BlockGrant.parseFrom(payload.decode()))
          : Optional.empty();
    } catch (JOSEException | IOException e) {
      return Optional.empty();
    }
  }
}
