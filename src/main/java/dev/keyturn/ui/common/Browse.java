package dev.keyturn.ui.common;

import java.io.File;
import java.util.function.Function;
import javafx.scene.control.TextField;
import javafx.stage.DirectoryChooser;
import javafx.stage.FileChooser;
import javafx.stage.Window;
import org.jspecify.annotations.Nullable;

/** Fills a field from the system's file chooser. */
public final class Browse {
    private Browse() {}

    /** Fills the field with a file that the user picks. */
    public static void file(TextField field) {
        fill(field, new FileChooser()::showOpenDialog);
    }

    /** Fills the field with a file that the user picks to be written, and returns false if none was picked. */
    public static boolean fileToSave(TextField field) {
        FileChooser chooser = new FileChooser();
        chooser.setInitialFileName(new File(field.getText()).getName());
        return fill(field, chooser::showSaveDialog);
    }

    public static void folder(TextField field) {
        fill(field, new DirectoryChooser()::showDialog);
    }

    private static boolean fill(TextField field, Function<Window, @Nullable File> chooser) {
        File chosen = chooser.apply(field.getScene().getWindow());
        if (chosen != null) {
            field.setText(chosen.getPath());
        }
        return chosen != null;
    }
}
