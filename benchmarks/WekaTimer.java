import java.io.FileReader;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import weka.classifiers.Classifier;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Prints the least seconds that a Weka classifier takes to fit and to predict, once warm.
 *
 * <p>Arguments: train.arff test.arff classifier options... The class is the last attribute.
 */
public class WekaTimer {
    static final boolean CPU = "cpu".equals(System.getenv("BENCHMARK_CLOCK"));
    /** Short jobs repeat for this long, so that the JIT compiler has finished with them. */
    static final double WARM_SECONDS = 3;
    /** A job this long has warmed itself. */
    static final double LONG_SECONDS = 8;

    public static void main(String[] args) throws Exception {
        Instances train = read(args[0]), test = read(args[1]);
        double fit = Double.MAX_VALUE, predict = Double.MAX_VALUE, began = now();
        for (int run = 0; now() - began < (run < 3 ? LONG_SECONDS : WARM_SECONDS); run++) {
            String[] options = Arrays.copyOfRange(args, 3, args.length);
            Classifier model = (Classifier) Utils.forName(Classifier.class, args[2], options);
            double start = now();
            model.buildClassifier(train);
            double fitted = now();
            for (int row = 0; row < test.numInstances(); row++) {
                model.distributionForInstance(test.instance(row));
            }
            fit = Math.min(fit, fitted - start);
            predict = Math.min(predict, now() - fitted);
        }
        System.out.println(fit + " " + predict);
    }

    static Instances read(String path) throws Exception {
        Instances rows = new Instances(new FileReader(path));
        rows.setClassIndex(rows.numAttributes() - 1);
        return rows;
    }

    static double now() {
        return (CPU ? ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() : System.nanoTime()) / 1e9;
    }
}
