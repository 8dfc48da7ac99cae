package dev.keyturn.pki.x509;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One armoured block of a text, found whatever its line ends, indentation, quoting and surroundings.
 *
 * @param start where it begins in the text; likewise its end
 * @param missing "BEGIN" or "END" if that line is, otherwise empty
 */
public record PemBlock(String label, int start, int end, String body, String missing) {
    // Word processors turn runs of hyphens into dashes.
    private static final Pattern MARKER = Pattern.compile(
            "[-\\u2010-\\u2015] ?(BEGIN|END)[ \\u00a0]([A-Z0-9# \\u00a0]{1,40}?) ?[-\\u2010-\\u2015]{2,5}");
    private static final Pattern HEADER = Pattern.compile("Proc-Type: *4,[A-Z]+|DEK-Info: *([\\w-]+),(\\p{XDigit}+)");
    private static final String FILLER = "\u00a0\u200b\ufeff\"',>\\-\u2010\u2011\u2012\u2013\u2014\u2015";

    public static List<PemBlock> all(String text) {
        List<PemBlock> blocks = new ArrayList<>();
        PemBlock open = null;
        for (Matcher marker = MARKER.matcher(text); marker.find(); ) {
            boolean begins = marker.group(1).equals("BEGIN");
            String label = marker.group(2).replace('\u00a0', ' ');
            if (open != null) {
                blocks.add(new PemBlock(
                        open.label,
                        open.start,
                        begins ? marker.start() : marker.end(),
                        text.substring(open.end, marker.start()),
                        !begins && label.equals(open.label) ? "" : "END"));
            } else if (!begins) {
                blocks.add(new PemBlock(label, marker.start(), marker.end(), "", "BEGIN"));
            }
            open = begins ? new PemBlock(label, marker.start(), marker.end(), "", "END") : null;
        }
        if (open != null) {
            blocks.add(new PemBlock(open.label, open.start, text.length(), "", "END"));
        }
        return blocks;
    }

    public static String armour(String label, byte[] der) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }

    public byte[] der() throws IOException {
        if (!missing.isEmpty()) {
            throw new IOException("its " + missing + " line is missing");
        }
        String plain = body.indexOf(':') < 0 ? body : HEADER.matcher(body).replaceAll("");
        StringBuilder letters = new StringBuilder(plain.length());
        for (int i = 0; i < plain.length(); i++) {
            char c = plain.charAt(i);
            if (c > ' ' && (Character.isLetterOrDigit(c) || FILLER.indexOf(c) < 0)) {
                letters.append(c);
            }
        }
        try {
            return Base64.getDecoder().decode(letters.toString());
        } catch (IllegalArgumentException e) {
            throw new IOException("it is not valid base64", e);
        }
    }

    /** Returns whether every line of it has a comment sign in front, so no server would load it. */
    public boolean isCommentedOut() {
        return body.indexOf('#') >= 0
                && body.lines()
                        .allMatch(line -> line.isBlank() || line.stripLeading().startsWith("#"));
    }

    /** Returns the cipher and its initial vector, for a key that is encrypted in OpenSSL's old way. */
    public Optional<Map.Entry<String, String>> oldEncryption() {
        return HEADER.matcher(body)
                .results()
                .filter(header -> header.group(1) != null)
                .findFirst()
                .map(header -> Map.entry(header.group(1), header.group(2)));
    }
}
