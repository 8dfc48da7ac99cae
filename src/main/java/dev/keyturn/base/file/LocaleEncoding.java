package dev.keyturn.base.file;

import dev.keyturn.base.BadInputException;
import java.nio.charset.Charset;

/**
 * Java exchanges arguments, variables and file names with the system in the locale's encoding, and puts question marks
 * for what that lacks. Keyturn's launchers choose UTF-8; this guards a start without them.
 */
public final class LocaleEncoding {
    private static final char UNDECODED = '\ufffd';
    private static final Charset ENCODING = Charset.forName(System.getProperty("sun.jnu.encoding", "UTF-8"));

    private LocaleEncoding() {}

    /** Throws if the text was garbled on its way from the system. */
    public static void requireDecoded(String text) {
        if (text.indexOf(UNDECODED) >= 0) {
            throw unspellable(text);
        }
    }

    /** Throws if the text would be garbled on its way to the system. */
    public static void requireEncodable(String text) {
        if (!ENCODING.newEncoder().canEncode(text)) {
            throw unspellable(text);
        }
    }

    private static BadInputException unspellable(String text) {
        return new BadInputException(
                "'" + text + "' cannot be spelled in this locale's encoding, " + ENCODING,
                "write it in UTF-8, and start Keyturn through bin/keyturn or with LC_ALL=C.UTF-8");
    }
}
