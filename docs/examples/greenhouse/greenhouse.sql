--DataXQuery--
Recent = SELECT probe.bed, probe.moisture, alarms
         FROM DataXProcessedInput TIMEWINDOW('10 minutes');

--DataXQuery--
Dry = SELECT crop, AVG(moisture) AS moisture, COUNT(*) AS readings
      FROM Recent JOIN beds USING (bed)
      GROUP BY crop
      HAVING AVG(Recent.moisture) < 30
      ORDER BY crop;

--DataXQuery--
Alarms = SELECT bed, alarm FROM Recent LATERAL VIEW explode(alarms) a AS alarm ORDER BY bed, alarm;

OUTPUT Dry TO watering;
OUTPUT Alarms TO log;
