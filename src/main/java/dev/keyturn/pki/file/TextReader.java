package dev.keyturn.pki.file;

import dev.keyturn.base.file.InputFiles;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.pki.x509.PemBlock;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the binary parts of a file: the file itself, its PEM blocks, and bare base64, which may hold any of these again. */
record TextReader(DerReader der) {
    private static final int DEEPEST = 3;
    private static final Pattern ESCAPE =
            Pattern.compile("\\\\{1,8}(?:[nrt]|/|u00(\\p{XDigit}{2}))|&#(?:1[03]|x[aAdD]);");

    /** Tells lines by counting on from the last position asked about. */
    private static final class Lines {
        private final String text;
        private int counted;
        private int line = 1;

        Lines(String text) {
            this.text = text;
        }

        int at(int position) {
            for (; counted < position; counted++) {
                char c = text.charAt(counted);
                line += c == '\n' || (c == '\r' && !text.startsWith("\n", counted + 1)) ? 1 : 0;
            }
            return line;
        }
    }

    /** The place is that of the base64 in which the content was wrapped, or null for the file itself. */
    void read(byte[] content, @Nullable String place, int depth) {
        if (DerReader.recognises(content)) {
            der.readAll(content, place);
            return;
        }
        String text = unescaped(InputFiles.text(content));
        Lines lines = new Lines(text);
        IntFunction<String> placeOf = position -> place != null
                ? place
                : "line " + lines.at(position) + " of " + der.found().source();
        int done = 0;
        List<PemBlock> blocks = PemBlock.all(text);
        Iterator<Optional<Cert>> plain = blocks.parallelStream()
                .map(TextReader::plainCertificate)
                .toList()
                .iterator();
        for (PemBlock block : blocks) {
            Optional<Cert> certificate = plain.next();
            if (!block.missing().equals("BEGIN")) {
                readBare(text, done, block.start(), placeOf, depth);
            }
            if (certificate.isPresent()) {
                der.found().certificates().add(certificate.get());
            } else if (!block.isCommentedOut()) {
                der.read(block, placeOf.apply(block.start()));
            }
            done = block.end();
        }
        readBare(text, done, text.length(), placeOf, depth);
    }

    /** Reads the usual kind of block, of which a file may have many thousands. It needs no password, and so no order. */
    private static Optional<Cert> plainCertificate(PemBlock block) {
        try {
            return block.label().equals("CERTIFICATE") && !block.isCommentedOut()
                    ? Cert.parse(block.der())
                    : Optional.empty();
        } catch (IOException e) {
            return Optional.empty();
        }
    }

    private void readBare(String text, int from, int to, IntFunction<String> placeOf, int depth) {
        if (depth < DEEPEST) {
            Base64Run.all(text, from, to).forEach(run -> read(run.bytes(), placeOf.apply(run.start()), depth + 1));
        }
    }

    /** Undoes the escapes of JSON and XML. An escaped line end becomes a space, so that lines keep their numbers. */
    private static String unescaped(String text) {
        if (text.indexOf('\\') < 0 && !text.contains("&#")) {
            return text;
        }
        return ESCAPE.matcher(text).replaceAll(escape -> {
            char meant = escape.group(1) != null
                    ? (char) Integer.parseInt(escape.group(1), 16)
                    : escape.group().endsWith("/") ? '/' : ' ';
            return Matcher.quoteReplacement(String.valueOf(meant < ' ' ? ' ' : meant));
        });
    }
}
