// Times the EAAI-21 engine with its simple player in both seats, and prints JSON. See gin.py.
import java.lang.reflect.Proxy;

public class EaaiSpeed {
    public static void main(String[] arguments) throws Exception {
        Class<?> face = Class.forName("ginrummy.GinRummyPlayer"), simple = Class.forName("ginrummy.SimpleGinRummyPlayer");
        var newGame = Class.forName("ginrummy.GinRummyGame").getConstructor(face, face);
        Object first = simple.getConstructor().newInstance(), second = simple.getConstructor().newInstance();
        var play = newGame.getDeclaringClass().getMethod("play");

        // Hands are counted through a proxy while the compiler warms up, so that the timed games do without it.
        int[] hands = {0};
        Object counting = Proxy.newProxyInstance(face.getClassLoader(), new Class<?>[] {face}, (proxy, method, given) -> {
            if (method.getName().equals("startGame")) hands[0]++;
            return method.invoke(first, given);
        });
        int counted = 2000, timed = 0;
        Object game = newGame.newInstance(counting, second);
        for (int number = 0; number < counted; number++) play.invoke(game);

        game = newGame.newInstance(first, second);
        long began = System.nanoTime();
        for (; System.nanoTime() - began < 2e9; timed++) play.invoke(game);
        double seconds = (System.nanoTime() - began) / 1e9;
        System.out.println("{\"hands\": " + (double) timed * hands[0] / counted + ", \"seconds\": " + seconds + "}");
    }
}
