package dev.keyturn.pki;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One armoured block of a text, found whatever its line ends, indentation and surroundings. */
record PemBlock(String label, int line, String body, boolean closed) {
    private static final Pattern BEGIN = Pattern.compile("-----BEGIN ([A-Z0-9 ]{1,40})-----");
    private static final Pattern HEADER = Pattern.compile("(?m)^[ \\t]*[A-Za-z-]+:.*$");
    private static final Pattern FILLER = Pattern.compile("\\\\[nr]|[\\s\\u00a0]");

    static List<PemBlock> all(String text) {
        List<PemBlock> blocks = new ArrayList<>();
        Matcher begin = BEGIN.matcher(text);
        int line = 1;
        int counted = 0;
        while (begin.find()) {
            for (; counted < begin.start(); counted++) {
                line += text.charAt(counted) == '\n' ? 1 : 0;
            }
            int dashes = text.indexOf("-----", begin.end());
            boolean closed = dashes >= 0 && text.startsWith("-----END " + begin.group(1) + "-----", dashes);
            blocks.add(new PemBlock(begin.group(1), line, closed ? text.substring(begin.end(), dashes) : "", closed));
        }
        return blocks;
    }

    static String armour(String label, byte[] der) {
        String body = Base64.getMimeEncoder(64, new byte[] {'\n'}).encodeToString(der);
        return "-----BEGIN " + label + "-----\n" + body + "\n-----END " + label + "-----\n";
    }

    byte[] der() throws IOException {
        if (!closed) {
            throw new IOException("its END line is missing");
        }
        try {
            return Base64.getDecoder()
                    .decode(FILLER.matcher(HEADER.matcher(body).replaceAll("")).replaceAll(""));
        } catch (IllegalArgumentException e) {
            throw new IOException("it is not valid base64", e);
        }
    }

    boolean isEncrypted() {
        return label.startsWith("ENCRYPTED") || body.contains("Proc-Type: 4,ENCRYPTED");
    }
}
