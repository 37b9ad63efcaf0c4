package io.ebbfs.common.security;

import com.nimbusds.jose.util.Base64URL;

/** Nimbus skips what is not base64 in a signature, so it takes many texts for one token. */
final class Signatures {
  private Signatures() {}

  static boolean isCanonical(Base64URL signature) {
    return Base64URL.encode(signature.decode()).equals(signature);
  }
}
