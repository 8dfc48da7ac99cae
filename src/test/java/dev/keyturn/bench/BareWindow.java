package dev.keyturn.bench;

import javafx.application.Platform;
import javafx.scene.Scene;
import javafx.scene.control.Button;
import javafx.scene.layout.StackPane;
import javafx.stage.Stage;

/** The least that a JavaFX program with a control does, in a window as large as Keyturn's. */
public final class BareWindow {
    private BareWindow() {}

    public static void main(String[] arguments) {
        Platform.startup(() -> {
            Button button = new Button("Unlock");
            button.setStyle("-fx-background-color: #0969da; -fx-padding: 20");
            Stage stage = new Stage();
            stage.setScene(new Scene(new StackPane(button), 1240, 800));
            stage.show();
        });
    }
}
