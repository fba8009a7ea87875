# Rating of synthesized textures. A key that is left out comes from the study in `based_on`.
name: textures
based_on: textures
seed: 0                     # with the participant's code, it fixes the order

layout: pair                # input on the left, synthesis on the right
gap_px: 64
fit: none                   # pixel for pixel, and refuse a pair that is too large; or shrink
background: [128, 128, 128]
viewing_s: 10.0
blank_s: 0.25
practice_trials: 4          # at most this many of the set's sample pairs
blocks: 1
avoid_repeats: false        # true: never the same input twice in a row
rating_steps: 5

vision_check: false
ask_demographics: true
distance_mm: [500, 800]
detector: clearview

calibration:
  points: 9
  validation_points: 9
  mean_deg: 1.0
  worst_deg: 2.0
  data_loss: 0.2
  final_validation: true

fixation_check:             # not in the thesis
  enabled: true
  radius_deg: 2.0
  dwell_s: 0.3
  timeout_s: 4.0

texts:
  positioning: Sit comfortably, with your head inside the frame.
  calibration: Look at the centre of each dot until it moves.
  instructions: |
    You will see two pictures at a time.
    The left one is a texture. A computer made the right one from it.

    Before each pair, look at the dot in the centre.
    When the pictures have gone, rate the right one against the left,
    from 1 (least satisfactory) to 5 (most satisfactory).
  practice: First, a few sample pairs.
  begin: Those were the samples. The experiment begins now.
  rest: Take a break for as long as you like.
  proceed: Press SPACE to continue
  rating: How satisfactory was the right picture, compared with the left?
  rating_low: least satisfactory
  rating_high: most satisfactory
  wait: One moment, please.
  thanks: That was all. Thank you.
