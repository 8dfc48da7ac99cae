package dev.keyturn.join.token;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.net.Endpoint;
import dev.keyturn.pki.file.Certificates;
import java.security.SecureRandom;
import java.util.HexFormat;

/**
 * Holds what a new node is given.
 *
 * @param id in hex; likewise the secret and the pin
 * @param pin the SHA-256 of the listener's public key
 */
public record JoinToken(String id, Secret secret, String pin, Endpoint address) {
    private static final HexFormat HEX = HexFormat.of();
    private static final int ID_END = 6;
    private static final int SECRET_END = ID_END + 32;
    private static final int PIN_END = SECRET_END + 32;

    public static JoinToken fresh(String pin, Endpoint address) {
        byte[] random = new byte[SECRET_END];
        new SecureRandom().nextBytes(random);
        return new JoinToken(
                HEX.formatHex(random, 0, ID_END), Secret.of(HEX.formatHex(random, ID_END, SECRET_END)), pin, address);
    }

    public static JoinToken parse(String pasted, String source) {
        byte[] bytes = TokenEncoding.JOIN.unwrap(pasted, source);
        if (bytes.length <= PIN_END) {
            throw TokenEncoding.JOIN.mistyped(source);
        }
        return new JoinToken(
                HEX.formatHex(bytes, 0, ID_END),
                Secret.of(HEX.formatHex(bytes, ID_END, SECRET_END)),
                HEX.formatHex(bytes, SECRET_END, PIN_END),
                Endpoint.advertised(new String(bytes, PIN_END, bytes.length - PIN_END, UTF_8)));
    }

    public Secret text() {
        return TokenEncoding.JOIN.wrap(HEX.parseHex(
                id + secret.reveal() + pin + HEX.formatHex(address.authority().getBytes(UTF_8))));
    }

    /** Returns the command to paste into the node's shell. The token is on standard input, where no list of processes shows it. */
    public static String command(String token, String folder) {
        return "keyturn join --token-file - --dir " + PlainText.shellWord(folder) + " <<'TOKEN'\n" + token
                + "\nTOKEN\n";
    }

    public String secretHash() {
        return Certificates.sha256(HEX.parseHex(secret.reveal()));
    }
}
