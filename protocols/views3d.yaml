# Free viewing of rendered 3D objects. A key that is left out comes from the study in `based_on`.
name: views3d
based_on: views3d
seed: 0                     # with the participant's code, it fixes the order

layout: single
fit: none                   # refuse a picture that is too large; or shrink, or screen
background: [128, 128, 128]
viewing_s: 3.0
blank_s: 0.25
practice_trials: 4          # at most this many of the set's practice pictures
blocks: 3
avoid_repeats: false        # true: never the same object twice in a row

vision_check: true          # the operator logs acuity and colour vision
ask_demographics: true
detector: eyelink

calibration:
  points: 13
  validation_points: 13
  mean_deg: 1.0
  worst_deg: 1.5
  data_loss: 0.2
  final_validation: true

fixation_check:             # not in the paper
  enabled: true
  radius_deg: 2.0
  dwell_s: 0.3
  timeout_s: 4.0

texts:
  positioning: Sit comfortably, with your head inside the frame.
  calibration: Look at the centre of each dot until it moves.
  instructions: |
    You will see a series of pictures, each for a few seconds.

    Before each one, look at the dot in the centre.
    Then look at the picture freely. There is no task.
  practice: First, a few pictures for practice.
  begin: That was the practice. The experiment begins now.
  rest: Take a break for as long as you like.
  proceed: Press SPACE to continue
  wait: One moment, please.
  thanks: That was all. Thank you.
