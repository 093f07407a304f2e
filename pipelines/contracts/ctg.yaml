# What a table of CTG measurements must hold. docs/contracts.md explains each key.
title: Fetal health from cardiotocography
description: >-
  Measurements that SisPorto 2.0 takes from a stretch of a cardiotocogram. The labels are the consensus
  of three obstetricians who read the trace; they are not birth outcomes.
credit: >-
  Campos, D. and Bernardes, J. (2000), Cardiotocography, UCI Machine Learning Repository,
  doi:10.24432/C51S4N, CC BY 4.0.

label:
  column: NSP
  aliases: [fetal_health, foetal_health, fetal_state]
  classes: # From the least urgent to the most, each with its other spellings.
    Normal: ["1", "N"]
    Suspect: ["2", S, Suspicious]
    Pathological: ["3", P, Pathologic]
  meanings: # After the FIGO 2015 guidelines on intrapartum monitoring.
    Normal: The trace shows no sign that the fetus lacks oxygen.
    Suspect: The trace lacks a normal feature but has no pathological one. It needs a closer look.
    Pathological: The trace has features that suggest a lack of oxygen. It needs attention at once.

# Rows are overlapping stretches of recordings, so a patient's rows must stay on one side of every split.
group:
  column: FileName
  noun: patient
  patterns:
    - '^(S\d+)' # S8001034.dsp: the serial number
    - '^(.+?)[\d_]*(?:\.\w+)?$' # Abcd_12.txt: the name without its counter
  aliases: [patient, patient_id]

time: Date

ids: [SegFile, Name]

# The obstetricians' pattern labels, from which NSP follows almost exactly.
never: [CLASS, A, B, C, D, E, AD, DE, LD, FS, SUSP]

# From the same guidelines. The workbook holds no baseline under 106, so no model could learn these.
rules:
  - {when: LB < 100, at_least: Pathological, reason: The baseline is under 100 bpm}
  - {when: DS > 0, at_least: Pathological, reason: There is a severe deceleration}
  - {when: LB < 110 or LB > 160, at_least: Suspect, reason: The baseline is outside 110 to 160 bpm}
  # A rate holds no count. This one is that of two in twenty minutes.
  - {when: DP >= 0.0015, at_least: Suspect, reason: Prolonged decelerations are repeated}
  # The histogram can show the same signs where the baseline or the variability was entered as ordinary.
  - {when: Median < 100 or Median > 180, at_least: Suspect, reason: The heart rate is mostly outside 100 to 180 bpm}
  - {when: Width < 5, at_least: Suspect, reason: The heart rate varies by under 5 bpm}

# Every row of the workbook meets these. Its baseline lies up to 7 bpm outside the histogram, and one mean 11.
consistent:
  - Min <= Max
  - Min <= Mode <= Max
  - Min <= Median <= Max
  - Min - 15 <= Mean <= Max + 15
  - Min - 15 <= LB <= Max + 15
  - -3 <= Max - Min - Width <= 3

derived:
  mean_above_baseline: Mean - LB
  mode_above_baseline: Mode - LB
  median_above_mean: Median - Mean
  deepest_fall: LB - Min
  highest_rise: Max - LB
  all_decelerations: DL + DS + DP
  abnormal_variability: ASTV + ALTV

# `possible` is what a heart and a monitor can produce, which is far wider than what is healthy.
# Events may come as counts in a file that also has the stretch's start and end in seconds, b and e.
features:
  - name: LB
    title: Baseline heart rate
    unit: bpm
    section: Heart rate
    aliases: [baseline value, baseline, baseline heart rate, baseline fetal heart rate, FHR baseline]
    possible: [30, 250]
  - name: AC
    title: Accelerations
    unit: per second
    section: Events
    aliases: [accelerations]
    possible: [0, 0.1]
    decimals: 3
    count_over: e - b
  - name: FM
    title: Fetal movements
    unit: per second
    section: Events
    aliases: [fetal_movement, fetal movements, foetal movement, foetal movements]
    possible: [0, 0.9]
    decimals: 3
    count_over: e - b
  - name: UC
    title: Uterine contractions
    unit: per second
    section: Events
    aliases: [uterine_contractions]
    possible: [0, 0.1]
    decimals: 3
    count_over: e - b
  - name: DL
    title: Light decelerations
    unit: per second
    section: Events
    aliases: [light_decelerations]
    possible: [0, 0.1]
    decimals: 3
    count_over: e - b
  - name: DS
    title: Severe decelerations
    unit: per second
    section: Events
    aliases: [severe_decelerations]
    possible: [0, 0.1]
    decimals: 3
    count_over: e - b
  - name: DP
    title: Prolonged decelerations
    unit: per second
    section: Events
    aliases: [prolongued_decelerations, prolonged_decelerations]
    possible: [0, 0.1]
    decimals: 3
    count_over: e - b
  - name: ASTV
    title: Time with abnormal short-term variability
    unit: "%"
    section: Variability
    aliases: [abnormal_short_term_variability, percentage_of_time_with_abnormal_short_term_variability]
    possible: [0, 100]
  - name: MSTV
    title: Mean short-term variability
    unit: bpm
    section: Variability
    aliases: [mean_value_of_short_term_variability]
    possible: [0, 50]
  - name: ALTV
    title: Time with abnormal long-term variability
    unit: "%"
    section: Variability
    aliases: [percentage_of_time_with_abnormal_long_term_variability, abnormal_long_term_variability]
    possible: [0, 100]
  - name: MLTV
    title: Mean long-term variability
    unit: bpm
    section: Variability
    aliases: [mean_value_of_long_term_variability]
    possible: [0, 150]
  - name: Width
    title: Width of the histogram
    unit: bpm
    section: Heart rate histogram
    aliases: [histogram_width]
    possible: [0, 270]
  - name: Min
    title: Lowest heart rate
    unit: bpm
    section: Heart rate histogram
    aliases: [histogram_min]
    possible: [30, 300]
  - name: Max
    title: Highest heart rate
    unit: bpm
    section: Heart rate histogram
    aliases: [histogram_max]
    possible: [30, 300]
  - name: Nmax
    title: Number of peaks
    section: Heart rate histogram
    aliases: [histogram_number_of_peaks]
    whole: true
    possible: [0, 100]
  - name: Nzeros
    title: Number of zeros
    section: Heart rate histogram
    aliases: [histogram_number_of_zeroes, histogram_number_of_zeros]
    whole: true
    possible: [0, 200]
  - name: Mode
    title: Most frequent heart rate
    unit: bpm
    section: Heart rate histogram
    aliases: [histogram_mode]
    possible: [30, 300]
  - name: Mean
    title: Mean heart rate
    unit: bpm
    section: Heart rate histogram
    aliases: [histogram_mean]
    possible: [30, 300]
  - name: Median
    title: Median heart rate
    unit: bpm
    section: Heart rate histogram
    aliases: [histogram_median]
    possible: [30, 300]
  - name: Variance
    title: Variance of the histogram
    section: Heart rate histogram
    aliases: [histogram_variance]
    possible: [0, 5000]
  - name: Tendency
    title: Tendency (-1 left, 0 symmetric, 1 right)
    section: Heart rate histogram
    aliases: [histogram_tendency]
    whole: true
    possible: [-1, 1]
