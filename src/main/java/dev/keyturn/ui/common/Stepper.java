package dev.keyturn.ui.common;

import java.util.List;
import javafx.scene.control.Label;
import javafx.scene.layout.HBox;
import javafx.scene.layout.Region;
import org.kordamp.ikonli.feather.Feather;
import org.kordamp.ikonli.javafx.FontIcon;

/** Shows a row of named steps, each of them done, current, or to come. */
public final class Stepper extends HBox {
    public Stepper() {
        getStyleClass().add("stepper");
    }

    /** With {@code current} past the last step, all are done. */
    public void show(List<String> names, int current) {
        getChildren().clear();
        for (int i = 0; i < names.size(); i++) {
            Label dot = Views.label(i < current ? "" : Integer.toString(i + 1), "step-dot");
            dot.setGraphic(i < current ? new FontIcon(Feather.CHECK) : null);
            String stage = i < current ? "done" : i == current ? "current" : "ahead";
            Label step = Views.unshrinkable(Views.label(names.get(i), "step", "step-" + stage));
            step.setGraphic(dot);
            step.setAccessibleText(Texts.get("step." + stage, names.get(i)));
            if (i > 0) {
                Region line = new Region();
                line.getStyleClass().add("step-line");
                getChildren().add(line);
            }
            getChildren().add(step);
        }
    }
}
