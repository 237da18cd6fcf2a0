public static class Tariff
{
    // Each quarter of an hour that is begun costs 1.50. Members get the first one free.
    public static decimal Fare(int minutes, bool member)
    {
        int quarters = (minutes + 14) / 15;
        return 1.50m * System.Math.Max(0, member ? quarters - 1 : quarters);
    }
}
