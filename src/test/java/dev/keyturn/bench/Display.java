package dev.keyturn.bench;

import static org.awaitility.Awaitility.await;

import dev.keyturn.lab.Io;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.util.List;

/** An X server whose screen can be read. */
final class Display {
    private final ByteBuffer screen;

    /** The processes that the bench starts from now on use it. */
    Display(Bench bench) {
        bench.start(
                "xvfb",
                List.of(
                        "Xvfb",
                        "-displayfd",
                        "1",
                        "-nolisten",
                        "tcp",
                        "-noreset",
                        "-screen",
                        "0",
                        "1400x900x24",
                        "-fbdir",
                        bench.folder.toString()));
        bench.environment.put(
                "DISPLAY",
                ":"
                        + await().until(() -> Io.read(bench.folder.resolve("xvfb.out")), text -> text.endsWith("\n"))
                                .strip());
        screen = Io.get(() -> {
            try (FileChannel file = FileChannel.open(bench.folder.resolve("Xvfb_screen0"))) {
                return file.map(FileChannel.MapMode.READ_ONLY, 0, file.size());
            }
        });
    }

    /** Whether any of a grid of its pixels has this colour. The file is in the format of xwd. */
    boolean shows(int colour) {
        int first = screen.getInt(0) + 12 * screen.getInt(76);
        for (int y = 0; y < 900; y += 8) {
            for (int x = 0; x < 1400; x += 16) {
                if ((Integer.reverseBytes(screen.getInt(first + y * screen.getInt(48) + 4 * x)) & 0xffffff) == colour) {
                    return true;
                }
            }
        }
        return false;
    }
}
