package io.tieredstore.benchmarks.harness;

import java.awt.BasicStroke;
import java.awt.Color;
import java.io.IOException;
import java.nio.file.Path;
import java.text.DecimalFormat;
import java.text.DecimalFormatSymbols;
import java.util.Locale;
import org.jfree.chart.ChartFactory;
import org.jfree.chart.ChartUtils;
import org.jfree.chart.JFreeChart;
import org.jfree.chart.axis.LogAxis;
import org.jfree.chart.axis.NumberTickUnit;
import org.jfree.chart.labels.StandardCategoryItemLabelGenerator;
import org.jfree.chart.plot.CategoryPlot;
import org.jfree.chart.plot.PlotOrientation;
import org.jfree.chart.plot.ValueMarker;
import org.jfree.chart.renderer.category.BarRenderer;
import org.jfree.chart.renderer.category.StandardBarPainter;
import org.jfree.data.category.DefaultCategoryDataset;

/** Draws each race's ratio beside its target. */
final class Chart {

    private static final String MEASURED = "Measured";
    private static final String TARGET = "Target";

    private final DefaultCategoryDataset ratios = new DefaultCategoryDataset();

    void add(String row, double ratio, double target) {
        ratios.addValue(ratio, MEASURED, row);
        ratios.addValue(target, TARGET, row);
    }

    void write(Path file) throws IOException {
        JFreeChart chart =
                ChartFactory.createBarChart(null, null, null, ratios, PlotOrientation.HORIZONTAL, true, false, false);
        var numbers = new DecimalFormat("0.##", DecimalFormatSymbols.getInstance(Locale.ROOT));
        var axis = new LogAxis("Our rate over that of the fastest rival, or of the raw client");
        axis.setBase(2);
        axis.setTickUnit(new NumberTickUnit(1));
        axis.setNumberFormatOverride(numbers);
        axis.setRange(0.5, 256);
        CategoryPlot plot = chart.getCategoryPlot();
        plot.setRangeAxis(axis);
        plot.setBackgroundPaint(Color.WHITE);
        plot.setRangeGridlinePaint(Color.LIGHT_GRAY);
        plot.addRangeMarker(new ValueMarker(1, Color.BLACK, new BasicStroke(1)));
        var bars = (BarRenderer) plot.getRenderer();
        bars.setBase(0.5);
        bars.setItemMargin(0);
        bars.setBarPainter(new StandardBarPainter());
        bars.setSeriesPaint(0, new Color(0x1f6feb));
        bars.setSeriesPaint(1, Color.LIGHT_GRAY);
        bars.setDefaultItemLabelGenerator(new StandardCategoryItemLabelGenerator("{2}", numbers));
        bars.setDefaultItemLabelsVisible(true);
        ChartUtils.saveChartAsPNG(file.toFile(), chart, 820, 100 + 34 * ratios.getColumnCount());
    }
}
