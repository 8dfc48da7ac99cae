package dev.keyturn.join.token;

import dev.keyturn.base.PlainText;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.pki.issue.CertificateProfile;
import java.util.Base64;
import java.util.HexFormat;

/** The joining side for a node that has only curl and OpenSSL. No secret is in it. */
public final class JoinScript {
    private JoinScript() {}

    /** The subject may be any text, so it is quoted and filled in last. Every other value has been checked to need no escaping. */
    public static String of(JoinRecord token, String pin) {
        HexFormat hex = HexFormat.of();
        CertificateProfile profile = token.terms().profile();
        return InputFiles.resource(JoinScript.class, "join.sh")
                .replace("@ID@", token.id())
                .replace("@START@", Base64.getUrlEncoder().encodeToString(hex.parseHex(token.id())))
                .replace("@ADDRESS@", token.request().address().authority())
                .replace("@PIN@", Base64.getEncoder().encodeToString(hex.parseHex(pin)))
                .replace("@NAMES@", profile.alternativeNames())
                .replace("'@SUBJECT@'", PlainText.shellWord(profile.subjectText()));
    }

    /** Makes a key and a request on a node that cannot reach the listener. It replaces no key. */
    public static String requestCommand(JoinRecord token) {
        CertificateProfile profile = token.terms().profile();
        String key = token.terms().kind().hasCertificate() ? token.terms().kind().keyFile : "/dev/null";
        return "(umask 077; set -C; : >" + key
                + " && openssl req -new -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -keyout " + key
                + " -out request.csr -utf8 -subj " + PlainText.shellWord(profile.subjectText()) + " -addext "
                + PlainText.shellWord("subjectAltName=" + profile.alternativeNames()) + " -addext extendedKeyUsage="
                + profile.usages() + ")";
    }
}
